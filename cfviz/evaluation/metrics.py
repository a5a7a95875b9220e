"""What is measured, with each formula. `scoring` and `list_metrics` compute them."""

from typing import NamedTuple


class Metric(NamedTuple):
    name: str
    about: str
    formula: str  # LaTeX
    lower_is_better: bool = False
    at_cutoff: bool = True
    format: str = ".4f"

    def title(self, cutoff: int) -> str:
        return f"{self.name}@{cutoff}" if self.at_cutoff else self.name


NOTATION = (
    "T is the held-out ratings. L(u) is user u's list of at most N items, R(u) is u's relevant "
    "held-out items, and h(k) is 1 if the item at rank k is relevant. n(i) is the number of "
    "training ratings of item i, among the items I and users U seen in training. A ranking metric "
    "is the mean over users with a relevant item, and every figure is the mean over the folds."
)

METRICS = {
    "rmse": Metric(
        "RMSE",
        "The typical error of a predicted rating, with large misses weighing more.",
        r"\sqrt{\frac{1}{|T|}\sum_{(u,i)\in T}(\hat r_{ui}-r_{ui})^2}",
        lower_is_better=True,
        at_cutoff=False,
    ),
    "mae": Metric(
        "MAE",
        "The average error of a predicted rating.",
        r"\frac{1}{|T|}\sum_{(u,i)\in T}|\hat r_{ui}-r_{ui}|",
        lower_is_better=True,
        at_cutoff=False,
    ),
    "ndcg": Metric(
        "nDCG",
        "How near the top the relevant items are, where 1 is the best possible list.",
        r"\sum_{k=1}^{N}\frac{h(k)}{\log_2(k+1)}\Big/\sum_{k=1}^{\min(N,|R(u)|)}\frac{1}{\log_2(k+1)}",
    ),
    "precision": Metric(
        "Precision",
        "The share of the list's places that hold a relevant item.",
        r"\frac{|L(u)\cap R(u)|}{N}",
    ),
    "recall": Metric(
        "Recall",
        "The share of the relevant items that are listed.",
        r"\frac{|L(u)\cap R(u)|}{|R(u)|}",
    ),
    "map": Metric(
        "MAP",
        "The precision at each relevant item's rank, averaged with 0 for those not listed.",
        r"\frac{1}{|R(u)|}\sum_{k=1}^{N}h(k)\,\frac{h(1)+\dots+h(k)}{k}",
    ),
    "mrr": Metric(
        "MRR",
        "One over the rank of the first relevant item, or 0 if none is listed.",
        r"\max_{k\le N}\frac{h(k)}{k}",
    ),
    "hit_rate": Metric(
        "Hit rate", "The share of lists that hold a relevant item.", r"\max_{k\le N}h(k)"
    ),
    "coverage": Metric(
        "Coverage",
        "The share of the catalog that is in anyone's list.",
        r"\frac{|\bigcup_u L(u)|}{|I|}",
        format=".1%",
    ),
    "novelty": Metric(
        "Novelty",
        "How little known the listed items are, in bits: one more is half as many raters.",
        r"\operatorname*{mean}_{u,\;i\in L(u)}\log_2\frac{|U|}{n(i)}",
        format=".2f",
    ),
    "diversity": Metric(
        "Diversity",
        "How unlike each other a list's items are, by the n(i, j) users who rated both. Past "
        "1,000 lists, it is measured on 1,000 of them.",
        r"1-\operatorname*{mean}_{i\ne j\in L(u)}\frac{n(i,j)}{\sqrt{n(i)\,n(j)}}",
        format=".3f",
    ),
    "serendipity": Metric(
        "Serendipity",
        "Precision, counting only items that the user's most-popular list P(u) lacks.",
        r"\frac{|(L(u)\cap R(u))\setminus P(u)|}{N}",
    ),
    "long_tail": Metric(
        "Long tail",
        "The share of listed items from outside H, the most rated fifth of the catalog.",
        r"\frac{\sum_u|L(u)\setminus H|}{\sum_u|L(u)|}",
        format=".1%",
    ),
    "gini": Metric(
        "Gini",
        "How unevenly items are listed, from c(i), the number of lists that hold each: 0 is "
        "evenly, and near 1 is the same few for everyone.",
        r"\frac{\sum_{i,j\in I}|c(i)-c(j)|}{2\,|I|\sum_i c(i)}",
        lower_is_better=True,
        format=".3f",
    ),
    "fallback_share": Metric(
        "Fallbacks",
        "The share of predictions for which the model had nothing to go on. They count in RMSE.",
        r"\frac{|\{(u,i)\in T:\ \hat r_{ui}\text{ is a fallback}\}|}{|T|}",
        lower_is_better=True,
        at_cutoff=False,
        format=".1%",
    ),
    "list_fallback_share": Metric(
        "Fallback lists",
        "The share of users who got the most popular items because the model had nothing to say.",
        r"\operatorname*{mean}_u\,[L(u)\text{ is a fallback}]",
        lower_is_better=True,
        at_cutoff=False,
        format=".1%",
    ),
    **{
        f"{key}_seconds": Metric(
            name,
            f"Seconds spent {doing}, in one fold.",
            "",
            lower_is_better=True,
            at_cutoff=False,
            format=".3f",
        )
        for key, name, doing in (
            ("fit", "Fit seconds", "training"),
            ("score", "Scoring seconds", "predicting ratings and making lists"),
            ("tune", "Tuning seconds", "trying settings"),
        )
    },
}

# The metric that decides each task, and the task of each metric of being right.
DECIDING = {"ratings": "rmse", "ranking": "ndcg"}
TASK_OF = dict.fromkeys(("rmse", "mae"), "ratings") | dict.fromkeys(
    ("ndcg", "precision", "recall", "map", "mrr", "hit_rate", "serendipity"), "ranking"
)
HEADLINE = ("rmse", "mae", "ndcg", "precision", "recall")
