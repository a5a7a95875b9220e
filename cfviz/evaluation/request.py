"""What someone has asked to compare. A server scores each model once for each data and protocol."""

import hashlib
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cfviz.bounded import Bounded
from cfviz.evaluation.comparison import assemble, each_result, with_baselines
from cfviz.evaluation.costs import seconds_to_compare
from cfviz.evaluation.entrants import Entrant
from cfviz.evaluation.protocol import Protocol
from cfviz.evaluation.results import Comparison, Result
from cfviz.execution.progress import Progress
from cfviz.models import Spec
from cfviz.ratings import Ratings

_results = Bounded(300_000_000, most_values=250)  # a model each, so about twenty comparisons
_results_lock = threading.Lock()


@dataclass(frozen=True)
class Request:
    ratings: Ratings
    protocol: Protocol
    chosen: list[Spec]
    entrants: Sequence[Entrant] = ()

    @cached_property
    def specs(self) -> list[Spec]:
        return [*with_baselines(self.chosen, self.ratings), *self.entrants]

    @cached_property
    def key(self) -> str:
        parts = self.ratings.digest, self.protocol, sorted(map(str, self.specs)), self._files
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    @property
    def _files(self) -> list[tuple[str, str]]:
        """The name and the digest of each file that goes with the data."""
        test = [] if self.protocol.test is None else [("", self.protocol.test.digest)]
        return sorted([*test, *((one.name, one.digest) for one in self.entrants)])

    @property
    def seconds(self) -> float:
        """Roughly what one core needs for the models whose results are not known yet."""
        known = self._known()
        missing = [spec for spec in self.specs if spec not in known]
        return seconds_to_compare(self.ratings, self.protocol, missing)

    def answer(self, progress: Progress | None = None, cluster: str | None = None) -> Comparison:
        found = self._known()
        if missing := [spec for spec in self.specs if spec not in found]:
            fresh = each_result(self.ratings, self.protocol, missing, progress, scheduler=cluster)
            for spec, result in fresh:
                found[spec] = result
                self._remember(spec, result)
        return assemble(self.ratings, self.protocol, [found[spec] for spec in self.specs])

    def so_far(self, progress: Progress) -> Comparison:
        """What `answer` has found by now, some of it on a few of the folds."""
        found = {result.spec: result for result in (*progress.so_far(), *self._known().values())}
        results = [found[str(spec)] for spec in self.specs if str(spec) in found]
        return replace(assemble(self.ratings, self.protocol, results), provisional=True)

    def is_met_by(self, comparison: Comparison) -> bool:
        """Whether it has these models under this protocol. A baseline may be lacking."""
        return (
            comparison.protocol == replace(self.protocol, test=None)
            and _files_of(comparison) == self._files
            and set(map(str, self.chosen)) <= {one.spec for one in comparison.results}
            and all(one.parsed in (None, *self.specs) for one in comparison.results)
        )

    def has_the_data_of(self, comparison: Comparison) -> bool:
        same_files = _files_of(comparison) == self._files
        return same_files and comparison.data["digest"] == self.ratings.digest

    def build_on(self, earlier: Comparison) -> bool:
        """Take over the results that today's code would find again. True if that is all of them."""
        now = assemble(self.ratings, self.protocol, [])
        alike = all(
            vars(earlier)[key] == vars(now)[key] for key in ("data", "protocol", "versions")
        )
        results = {result.spec: result for result in earlier.scored if alike}
        # No version number says whether someone's own model has changed.
        ours = [spec for spec in self.specs if spec.model.__module__.startswith("cfviz.")]
        files = {one.name: one.digest for one in self.entrants}
        same = {name for name, one in results.items() if one.file == files.get(name, "")}
        known = [spec for spec in ours if str(spec) in same]
        for spec in known:
            self._remember(spec, results[str(spec)])
        return known == self.specs

    def _known(self) -> dict[Spec, Result]:
        with _results_lock:
            return {s: known for s in self.specs if (known := _results.get(self._key_of(s)))}

    def _remember(self, spec: Spec, result: Result) -> None:
        if result.error is None:  # a failure may not happen again
            with _results_lock:
                _results[self._key_of(spec)] = result

    def _key_of(self, spec: Spec) -> tuple[str, Protocol, Spec]:
        return self.ratings.digest, self.protocol, spec


def _files_of(comparison: Comparison) -> list[tuple[str, str]]:
    test = [("", comparison.data["test"])] if "test" in comparison.data else []
    return sorted([*test, *((one.spec, one.file) for one in comparison.results if one.entered)])
