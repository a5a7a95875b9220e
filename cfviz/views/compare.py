"""The Compare page: some models, a protocol, and one way of looking at the result."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cfviz import cache
from cfviz.errors import CfvizError
from cfviz.evaluation import splits
from cfviz.evaluation.entrants import Entrant
from cfviz.evaluation.metrics import METRICS
from cfviz.evaluation.protocol import LIMITS, ONE_TEST, SPLITS, TASKS, Protocol
from cfviz.evaluation.request import Request
from cfviz.evaluation.results import Comparison
from cfviz.models import Spec, default_baselines, default_lineup
from cfviz.models.seen import SEEN
from cfviz.ratings import Ratings
from cfviz.report.tables import VIEWS
from cfviz.storage.shelf import TEST, Shelf
from cfviz.views.base import Change, DataView, Parameter
from cfviz.views.parameters import Choice, Flag, Many, Number, Text
from cfviz.views.specs import SpecOf

TABS = "leaderboard", "noise", "folds", "tradeoffs", "where", "tuning", "export"
MOST_MODELS, MOST_FILES = 24, 40
START, STARTED = "1", "started"  # what `run` holds before it is the id of a saved comparison

_protocol_for = cache.shared(splits.protocol_for)
_obstacle = cache.shared(splits.obstacle)
_lineup = cache.shared(default_lineup)


@cache.shared
def obstacles(ratings: Ratings) -> dict[str, str | None]:
    """For each split on offer, why this data cannot be split that way."""
    return {name: splits.obstacle(ratings, Protocol(name, folds=2)) for name in SPLITS}


def _on(*tabs: str) -> Callable[[CompareView], bool]:
    return lambda view: view.tab in tabs


def _number(name: str, **more: Any) -> Number[Any]:
    return Number(lambda view: vars(view.usual)[name], *LIMITS[name], **more)


def _usual_threshold(view: CompareView) -> float:
    return 0.0 if view.ratings.implicit else view.ratings.scale.liked_from


def _read_moment(view: CompareView, text: str) -> str:
    if why := _obstacle(view.ratings, Protocol(view.split, view.folds, test_from=text)):
        raise CfvizError(why)
    return text


def _file(open_it: Callable[[Shelf, str], object], **more: Any) -> Parameter[str]:
    """The id of a file on the shelf."""

    def read(view: CompareView, record_id: str) -> str:
        if view.shelf is None:
            raise CfvizError("Files can only be used on the page.")
        open_it(view.shelf, record_id)
        return record_id

    return Parameter(read, "", **more)


@dataclass(frozen=True, eq=False)
class CompareView(DataView):
    """
    >>> from cfviz import load_example
    >>> view = CompareView(load_example("film-club"), given={"model": ("als",), "folds": ("2",)})
    >>> view.request.protocol.describe_split(), view.comparison.ranked("ndcg")[0].label
    ('2 random folds', 'ALS')
    """

    page = "compare"
    shelf: Shelf | None = None

    models = Many(SpecOf(), lambda view: view.usual_models, name="model")
    off = Many(SpecOf())  # added and then switched off, so still on offer
    run = Text()
    with_data = Flag(when=lambda view: view.saved_id, resets_with=[run])

    split = Choice[str](
        lambda view: [name for name, why in obstacles(view.ratings).items() if not why] + ["fixed"],
        lambda view: _protocol_for(view.ratings).split,
    )
    folds = Number(
        lambda view: view.usual.folds,
        2,
        lambda view: max(min(int(LIMITS["folds"][1]), len(view.ratings)), 2),
        when=lambda view: view.split in ("random", "blocks", "rolling"),
    )
    test_from = Parameter(_read_moment, "", when=lambda view: view.split in ("time", "rolling"))
    test_share = _number(
        "test_share", when=lambda v: v.split in ("holdout", "time", "rolling") and not v.test_from
    )
    test_file = _file(Shelf.test, when=lambda view: view.split == "fixed")
    files = Many(_file(Shelf.entrant), when=lambda view: view.has_one_test)
    seen = Choice[Any](SEEN, lambda view: view.protocol.seen, when=lambda view: view.meets_repeats)
    seed = _number("seed")
    cutoff = _number("cutoff")
    threshold = Number(
        _usual_threshold,
        lambda view: 0.0 if view.ratings.implicit else float(view.ratings.scale.low),
        lambda view: float(view.ratings.scale.high),
    )
    tune = _number("tune")
    tune_for = Choice(TASKS, when=lambda view: view.tune and not view.ratings.implicit)

    tab = Choice(TABS)
    metrics = Choice(VIEWS, name="view", when=_on("leaderboard"))
    metric = Choice(METRICS, lambda v: "ndcg" if v.ratings.implicit else "rmse", when=_on("folds"))
    x = Choice(METRICS, "coverage", when=_on("tradeoffs"))
    y = Choice(METRICS, "ndcg", when=_on("tradeoffs"))
    by = Text(when=_on("where"))
    swept = Text(when=_on("tuning"))
    setting = Text(when=_on("tuning"), resets_with=[swept])
    values = Text(when=_on("tuning"), resets_with=[swept, setting])
    code = Choice(("command", "python", "plain"), when=_on("export"))

    @property
    def usual_models(self) -> list[Spec]:
        return [spec for spec in _lineup(self.ratings) if not spec.model.is_baseline]

    @property
    def has_one_test(self) -> bool:
        return self.split in ONE_TEST

    @property
    def lacks_its_test(self) -> bool:
        return self.split == "fixed" and not self.test_file

    @property
    def meets_repeats(self) -> bool:
        """Whether a held-out pair can be one that the user already had."""
        if self.split == "fixed":
            return self.ratings.implicit
        return self.usual.by_time and self.ratings.events is not None

    @cached_property
    def entrants(self) -> list[Entrant]:
        return [self.shelf.entrant(one) for one in self.files[:MOST_FILES]] if self.shelf else []

    @cached_property
    def usual(self) -> Protocol:
        """This split's protocol when nothing else is chosen."""
        folds = max(len(self.ratings), 2) if len(self.ratings) < Protocol.folds else None
        return _protocol_for(self.ratings, split=self.split, folds=folds)

    @cached_property
    def protocol(self) -> Protocol:
        if all((why := obstacles(self.ratings)).values()):
            raise CfvizError(f"There is nothing to compare yet. {why['random']}")
        given = {name: getattr(self, name) for name in self.chosen if name in vars(self.usual)}
        if self.threshold == _usual_threshold(self):
            given.pop("threshold", None)
        if self.shelf and self.test_file:
            given["test"] = self.shelf.test(self.test_file)
        return _protocol_for(self.ratings, **given | {"split": self.split, "folds": self.folds})

    @cached_property
    def request(self) -> Request:
        return Request(self.ratings, self.protocol, list(self.models[:MOST_MODELS]), self.entrants)

    @cached_property
    def comparison(self) -> Comparison:
        """What the page shows once its run has ended. This waits for it."""
        return self.request.answer()

    @property
    def saved_id(self) -> str:
        return "" if self.run in (START, STARTED) else self.run

    @property
    def shows_data(self) -> bool:
        """A link with a comparison's id alone shows those results, whatever data is open."""
        return not self.saved_id or self.with_data or self.has(CompareView.models)

    def changes_to(self, comparison: Comparison) -> list[Change]:
        """What gives the view this comparison's models and protocol."""
        known, choices = self.parameters(), comparison.protocol.changes
        added = default_baselines(self.ratings)
        specs = [s for one in comparison.results if (s := one.parsed) and s not in added]
        protocol = [known[n].to(choices.get(n)) for n in vars(comparison.protocol) if n in known]
        files = self._files_of(comparison, self.shelf) if self.shelf else []
        return [CompareView.models.to(specs), *protocol, *files, CompareView.with_data.to(True)]

    @staticmethod
    def _files_of(comparison: Comparison, shelf: Shelf) -> list[Change]:
        """Those of its files that this browser still has."""
        wanted = {(one.spec, one.file) for one in comparison.results if one.entered}
        test, files = None, []
        with suppress(CfvizError):
            for record in shelf.own(*Entrant.KINDS) if wanted else ():
                files += [record.id] * ((record.name, shelf.entrant(record.id).digest) in wanted)
            for record in shelf.own(TEST) if "test" in comparison.data else ():
                test = (
                    record.id if shelf.test(record.id).digest == comparison.data["test"] else test
                )
        return [CompareView.test_file.to(test), CompareView.files.to(files or None)]
