"""Another system's lists or predicted ratings, which enter a comparison beside the models."""

import hashlib
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cfviz.errors import CfvizError
from cfviz.evaluation.folds import Fold
from cfviz.evaluation.protocol import ONE_TEST, SPLITS, Protocol
from cfviz.evaluation.scoring import Score, score
from cfviz.events import pair_keys
from cfviz.io.own_files import about, read_lists, read_predictions
from cfviz.io.reading.sources import Source
from cfviz.models import MODELS, Model, Scores, Settings, Spec, TopN
from cfviz.models.baselines import Mean, Popular
from cfviz.ratings import Ratings

LONGEST_NAME = 60


class _FromFile(Model[Settings]):
    """Answers from a table of labels, and as a baseline does where the table has no answer."""

    task: ClassVar[str]
    table: pd.DataFrame

    def fit_to(self, table: pd.DataFrame, train: Ratings) -> None:
        """The table gains the index of each user and item, or -1."""
        users = train.user_labels.get_indexer(table["user"])
        self.table = table.assign(u=users, i=train.item_labels.get_indexer(table["item"]))
        self.fit(train)

    @abstractmethod
    def facts(self, fold: Fold) -> dict[str, float]:
        """How many users or pairs were `asked` about, how many it `missed`, and more."""


class _Lists(_FromFile, Popular):
    """An item that is nowhere in the data keeps its place, as a miss.

    Rows with no user are the list for whoever has none.
    """

    name, task = "lists", "ranking"

    def _entries(self, users: np.ndarray) -> pd.DataFrame:
        """The row of `users` and the item of each entry, and whether it is a user's own list."""
        rows, items = pd.Index(users).get_indexer(self.table["u"]), self.table["i"].to_numpy()
        own = pd.DataFrame({"row": rows, "item": items, "own": True})[rows >= 0]
        without = pd.DataFrame({"row": np.setdiff1d(np.arange(len(users)), own["row"])})
        anyones = pd.DataFrame({"item": items[self.table["user"] == ""], "own": False})
        entries = pd.concat([own, without.merge(anyones, how="cross")], ignore_index=True)
        had = self.train.has(users[entries["row"]], entries["item"].to_numpy())
        return entries.assign(barred=had & (self.seen == "exclude"))

    def top_n(self, users: ArrayLike, n: int = 10) -> TopN:
        top, entries = super().top_n(users, n), self._entries(np.asarray(users))
        items = np.pad(top.items, ((0, 0), (0, n - top.items.shape[1])), constant_values=-1)
        items[entries["row"]] = -1
        kept = entries[~entries["barred"]].groupby("row").head(n)
        items[kept["row"], kept.groupby("row").cumcount()] = kept["item"]
        missed = ~np.isin(np.arange(len(items)), entries["row"][entries["own"]])
        return TopN(items, np.full(items.shape, np.nan), missed)

    def facts(self, fold: Fold) -> dict[str, float]:
        entries, asked = self._entries(fold.ranked_users), len(fold.ranked_users)
        own = entries[entries["own"]]
        lengths = (~own["barred"]).groupby(own["row"]).sum()
        return {
            "asked": asked,
            "missed": asked - len(lengths),
            "for_anyone": int((self.table["user"] == "").any()),
            "short": int((lengths < min(fold.cutoff, len(self.train.popular_items))).sum()),
            "barred": int(own["barred"].sum()),
            "unknown": int((own["item"] < 0).sum()),
        }


class _Predictions(_FromFile, Mean):
    name, task = "predictions", "ratings"

    def score_pairs(self, users: np.ndarray, items: np.ndarray) -> Scores:
        by_pair = self.table["prediction"].set_axis(pair_keys(*self.table[["u", "i"]].to_numpy().T))
        found = by_pair[by_pair.index >= 0].reindex(pair_keys(users, items)).to_numpy()
        return Scores(np.where(np.isnan(found), self.mean, found), np.isnan(found))

    def facts(self, fold: Fold) -> dict[str, float]:
        values, missed = self.score_pairs(fold.test.users, fold.test.items)
        clipped = int((values != self.train.scale.clip(values)).sum())
        return {"asked": len(missed), "missed": int(missed.sum()), "clipped": clipped}


@dataclass(frozen=True)
class Entrant(Spec):
    """It goes by the name that it was given, and only its file can make it again."""

    KINDS: ClassVar = ("lists", "predictions")

    name: str = ""
    digest: str = ""
    table: pd.DataFrame = field(default_factory=pd.DataFrame, compare=False, repr=False)

    @classmethod
    def read(cls, kind: str, name: str, source: Source, data: Ratings) -> Self:
        name = " ".join(str(name).split())
        if not 0 < len(name) <= LONGEST_NAME:
            raise CfvizError(f"The {kind} need a name, of up to {LONGEST_NAME} characters.")
        if names_a_model(name):
            raise CfvizError(f'"{name}" names a model. Call the {kind} something like "my {name}".')
        with about(f'The {kind} "{name}"'):
            table = (read_lists if kind == "lists" else read_predictions)(source, data)
        return cls.of(kind, name, table)

    @classmethod
    def of(cls, kind: str, name: str, table: pd.DataFrame) -> Self:
        digest = hashlib.sha256(pd.util.hash_pandas_object(table, index=False).to_numpy().data)
        model = _Lists if kind == "lists" else _Predictions
        return cls(model, Settings(), name, name, digest.hexdigest(), table)

    @property
    def kind(self) -> str:
        return self.model.name

    def __str__(self) -> str:
        return self.name

    @property
    def label(self) -> str:
        return self.name

    @property
    def resolved(self) -> str:
        return f"{self.kind} from a file ({self.digest[:12]})"

    def score(self, fold: Fold) -> Score:
        model = self.build(0, fold.seen)
        assert isinstance(model, _FromFile)
        model.fit_to(self.table, fold.train)
        facts = model.facts(fold)
        if facts["missed"] == facts["asked"] > 0 and not facts.get("for_anyone"):
            what = "users" if model.task == "ranking" else "pairs"
            raise CfvizError(
                f'The {self.kind} "{self.name}" have none of the {facts["asked"]:,} {what} that '
                "are tested. Were they made for another test set?"
            )
        scored = score(fold, model, [model.task])
        del scored.metrics["score_seconds"]  # looking an answer up says nothing of its cost
        scored.resolved, scored.facts = self.resolved, scored.facts | facts
        return scored


def names_a_model(name: str) -> bool:
    return name.partition(":")[0].strip().lower() in MODELS


def read_entrants(
    data: Ratings, lists: Mapping[str, Source] | None, predictions: Mapping[str, Source] | None
) -> list[Entrant]:
    files = {"lists": lists or {}, "predictions": predictions or {}}
    return [Entrant.read(kind, *one, data) for kind in files for one in files[kind].items()]


def check_entrants(specs: Sequence[Spec], protocol: Protocol) -> None:
    names = [spec.name for spec in specs if isinstance(spec, Entrant)]
    if names and protocol.split not in ONE_TEST:
        raise CfvizError(
            f'"{names[0]}" comes from a file, so it needs one fixed test set, and not '
            f'"{SPLITS[protocol.split]}". Give a test file, or a date to test from.'
        )
    for name in {name for name in names if names.count(name) > 1}:
        raise CfvizError(f'Two files are called "{name}". Give each a name of its own.')
