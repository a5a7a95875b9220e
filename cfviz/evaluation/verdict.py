"""The result in plain words: who leads, by how much, and whether it is more than noise."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from cfviz.evaluation.breakdowns import Breakdown
from cfviz.evaluation.metrics import DECIDING, TASK_OF
from cfviz.evaluation.protocol import SPLITS, TASKS
from cfviz.evaluation.results import Comparison, Result
from cfviz.evaluation.significance import Lead, leads_with
from cfviz.numbers import fixed, places_for_scores, told_apart
from cfviz.words import counted, listed

FEWEST_USERS = 10
FEWEST_RATINGS = 50
MOST_UNSEEN = 0.5
_CANNOT_TELL = "The data cannot tell."
_MOST_NAMED = 3


class Remedy(NamedTuple):
    """A change to the protocol that may give a verdict. The page makes a button of it."""

    title: str
    choice: str
    value: str | float


class Verdict(NamedTuple):
    task: str
    outcome: Literal["clear", "close", "none"]
    headline: str
    detail: str  # for a meeting
    statistics: str = ""  # the same, in the deciding metric
    leader: Result | None = None
    unbeaten: Result | None = None  # the baseline, if there is no leader because nothing beats it
    remedy: Remedy | None = None
    too_sparse: bool = False  # no protocol would help, but keeping the more active users might

    def __str__(self) -> str:
        return f"{TASKS[self.task]}: {self.headline} {self.detail}"


def verdicts(comparison: Comparison) -> list[Verdict]:
    """One for each task that this kind of data has."""
    return [verdict(comparison, task) for task in comparison.tasks]


def names_a_winner(comparison: Comparison, metric: str) -> bool:
    """Whether a table or a sentence may call one model the best by this metric."""
    if metric not in TASK_OF:  # it is not about being right
        return not comparison.provisional and any(one.leader for one in verdicts(comparison))
    return verdict(comparison, TASK_OF[metric]).leader is not None


def about_groups(comparison: Comparison, breakdown: Breakdown) -> str:
    """Who does best in which group, if anyone can be said to do best at all."""
    if names_a_winner(comparison, breakdown.metric):
        return comparison.worded(breakdown.sentence)
    title = comparison.title(breakdown.metric)
    return f"{title} by group. With no verdict overall, the gaps between models may be chance."


@lru_cache(maxsize=8)  # a page asks for each cell that it might mark as the best
def verdict(comparison: Comparison, task: str) -> Verdict:
    if none := _none(comparison, task):
        return none
    leader, *others = comparison.contestants(task)
    if not others:
        detail = f"{plainly(comparison, task, leader)} There is no other to compare it with."
        return Verdict(task, "none", f"Only {leader.label} was scored.", detail)
    floor = _floor(comparison, task)
    if floor and not any(x.real and x.worse is floor for x in leads_with(comparison, task, floor)):
        return _unbeaten(comparison, task, floor)

    ahead = leads_with(comparison, task, leader)
    baseline = next((lead for lead in ahead if lead.worse.model.is_baseline), None)
    twins = [lead.worse for lead in ahead if lead.size == 0]
    rivals = [lead for lead in ahead if lead.size]
    close = [lead.worse for lead in rivals if not lead.real]
    detail = plainly(comparison, task, leader, baseline.worse if baseline else None)
    if twins:
        detail += f" {_some(twins)} {'scores' if len(twins) == 1 else 'score'} the same."
    if close:
        detail += f" Its lead over {_some(close)} could be noise."
    elif rivals:
        detail += f" Its lead over the next, {rivals[0].worse.label}, is more than noise."
    if not rivals:
        headline = "The models tie."
    elif leader.model.is_baseline:
        headline = f"No model beats the baseline, {leader.label}."
    else:
        headline = f"{leader.label} leads{', but not clearly' * bool(close)}."
    statistics = _statistics(comparison, task, leader, baseline, rivals)
    outcome: Literal["clear", "close"] = "close" if close or not rivals else "clear"
    return Verdict(task, outcome, headline, detail, statistics, leader)


def _floor(comparison: Comparison, task: str) -> Result | None:
    """The best that knows no taste: one guess for every rating, or one list for all."""

    def tasteless(one: Result) -> bool:
        if task == "ratings":
            return one.model.knows_nothing
        return one.model.is_baseline and not one.model.personalized

    return next(filter(tasteless, comparison.contestants(task)), None)


def _unbeaten(comparison: Comparison, task: str, floor: Result) -> Verdict:
    headline = {
        "ratings": "No model beats guessing the average rating.",
        "ranking": "No model beats showing everyone the same list.",
    }[task]
    detail = (
        f"That is {floor.label}. {plainly(comparison, task, floor)} No model does better by more "
        "than noise: there is too little data, or no shared taste in it."
    )
    statistics = f"{floor.label} has {_scored(comparison, task, floor)}."
    return Verdict(task, "none", headline, detail, statistics, unbeaten=floor)


def plainly(comparison: Comparison, task: str, one: Result, other: Result | None = None) -> str:
    both, cutoff = [one, other] if other else [one], comparison.protocol.cutoff
    if task == "ratings":
        low, high = comparison.data["scale"]
        unit = "stars" if low >= 0 and high == 5 else "points"
        figures = told_apart([result.mean("rmse") for result in both])
        said = f"Its guesses are typically {figures[0]} {unit} off"
    else:
        figures = told_apart([cutoff * result.mean("precision") for result in both])
        said = f"{figures[0]} of its {counted(cutoff, 'suggestion')} hit"
    if other is None:
        return f"{said}."
    fewer = task == "ranking" and one.mean("precision") < other.mean("precision")
    order = ", but its hits are better placed" * fewer
    return f"{said}, against {figures[1]} for {other.label}{order}."


def _scored(comparison: Comparison, task: str, one: Result) -> str:
    score = one.mean(DECIDING[task])
    return f"{comparison.title(DECIDING[task])} {fixed(score, places_for_scores(score))}"


def _statistics(
    comparison: Comparison, task: str, leader: Result, baseline: Lead | None, rivals: list[Lead]
) -> str:
    said = f"{leader.label} has {_scored(comparison, task, leader)}."
    if baseline and baseline.size:
        score = baseline.worse.mean(DECIDING[task])
        places = places_for_scores(max(score, leader.mean(DECIDING[task])))
        size, low, high = (fixed(x, places) for x in (baseline.size, baseline.low, baseline.high))
        share = f", or {baseline.size / score:.1%}" if score else ""
        said += (
            f" It is ahead of the baseline ({baseline.worse.label}) by {size}{share}, with a 95% "
            f"interval of {low} to {high}: {'more than' if baseline.real else 'perhaps'} noise."
        )
    if corrected := [lead.worse for lead in rivals if lead.low > 0 and not lead.real]:
        said += f" Its lead over {_some(corrected)} could be noise, given the number of models."
    return said


def _some(results: Sequence[Result]) -> str:
    labels = [result.label for result in results]
    if len(labels) > _MOST_NAMED:
        labels[_MOST_NAMED - 1 :] = [f"{len(labels) - _MOST_NAMED + 1} others"]
    return listed(labels)


def _none(comparison: Comparison, task: str) -> Verdict | None:
    """Why no model can be called the best, if that is known before any two are compared."""

    def none(headline: str, detail: str, remedy: Remedy | None = None) -> Verdict:
        return Verdict(task, "none", headline, detail, remedy=remedy)

    unit = comparison.unit
    if comparison.provisional:
        return none("Not yet.", "The verdict comes when every fold is done.")
    if task not in comparison.tasks:
        return none("There are no ratings to predict.", "The data counts interactions.")
    if task == "ranking" and comparison.facts.get("relevant") == 0:
        return none(_CANNOT_TELL, f"No held-out {unit} is relevant.", _more_relevant(comparison))
    if not (ranked := comparison.contestants(task)):
        return none("No model was scored.", "None of those that finished does this task.")
    users = ranked[0].by_user[task].shape[1]
    cases = comparison.facts["tested" if task == "ratings" else "relevant"]
    if users < FEWEST_USERS or cases < FEWEST_RATINGS:
        kind = "held-out" if task == "ratings" else "relevant held-out"
        return none(
            _CANNOT_TELL,
            f"Any lead could be chance: it takes {FEWEST_RATINGS} {kind} {unit}s from "
            f"{FEWEST_USERS} users, and here it has {cases:,} from {users:,}.",
        )
    if comparison.share("unseen") > MOST_UNSEEN:
        return none(
            "No verdict: unseen users or items dominate.",
            f"Training never saw the user of {comparison.share('unseen_users'):.0%} of the "
            f"held-out {unit}s, or the item of {comparison.share('unseen_items'):.0%}, so the "
            "models mostly had nothing to go on.",
            _fewer_unseen(comparison),
        )._replace(too_sparse=comparison.protocol.split in ("random", "holdout"))
    return None


def _more_relevant(comparison: Comparison) -> Remedy | None:
    lowest = 0.0 if comparison.implicit else float(comparison.data["scale"][0])
    if (threshold := comparison.data["threshold"]) is not None and threshold > lowest:
        return Remedy(f"Count every {comparison.unit} as relevant", "threshold", lowest)
    if comparison.facts.get("had") and comparison.protocol.seen == "exclude":
        return Remedy("Let items that a user had count", "seen", "allow")
    return None


def _fewer_unseen(comparison: Comparison) -> Remedy | None:
    split, data = comparison.protocol.split, comparison.data
    if split in ("random", "holdout", "fixed"):
        return None
    # Leaving the last out keeps every tested user in training, but does little for new items.
    new_users = comparison.share("unseen_items") <= MOST_UNSEEN and data["ratings"] > data["users"]
    other = "last" if split in ("time", "rolling") and new_users else "random"
    return Remedy(f"Use {SPLITS[other]}", "split", other)
