"""What the visitor has asked to compare, and the background work that answers it."""

import hashlib
import os
import threading
from dataclasses import dataclass

from cfviz.bounded import Bounded
from cfviz.evaluation.comparison import assemble, each_result, with_baselines
from cfviz.evaluation.protocol import Protocol
from cfviz.evaluation.results import Comparison, Result
from cfviz.execution.progress import Progress
from cfviz.lazy import cached_property
from cfviz.models import Spec
from cfviz.ratings import Ratings

# Within all of these, a comparison takes a second or so.
_QUICK_RATINGS = 20_000
_QUICK_CELLS = 3_000_000
_QUICK_FITS = 120
_QUICK_SETTING = 200  # factors, epochs or neighbors

_results = Bounded(300_000_000)
_results_lock = threading.Lock()


def scheduler() -> str | None:
    """The Dask cluster that this server sends its runs to."""
    return os.environ.get("CFVIZ_SCHEDULER") or None


def is_quick(ratings: Ratings, specs: list[Spec], protocol: Protocol) -> bool:
    sizes = [value for spec in specs for value in spec.changes.values() if isinstance(value, int)]
    return (
        len(ratings) <= _QUICK_RATINGS
        and ratings.n_users * ratings.n_items <= _QUICK_CELLS
        and len(specs) * protocol.folds <= _QUICK_FITS
        and max(sizes, default=0) <= _QUICK_SETTING
        and not any(spec.model.holds_gil for spec in specs)
    )


@dataclass(frozen=True)
class Request:
    ratings: Ratings
    protocol: Protocol
    chosen: list[Spec]

    @cached_property
    def specs(self) -> list[Spec]:
        return with_baselines(self.chosen, self.ratings)

    @cached_property
    def key(self) -> str:
        parts = self.ratings.digest, self.protocol, sorted(map(str, self.specs))
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    @property
    def quick(self) -> bool:
        """Whether it can be answered without being asked for."""
        return not self.protocol.tune and is_quick(self.ratings, self.specs, self.protocol)

    def answer(self, progress: Progress, cluster: str | None = None) -> Comparison:
        """Run the models whose results are not known yet."""
        with _results_lock:
            found = {s: known for s in self.specs if (known := _results.get(self._key_of(s)))}
        if missing := [spec for spec in self.specs if spec not in found]:
            fresh = each_result(self.ratings, self.protocol, missing, progress, scheduler=cluster)
            for spec, result in fresh:
                found[spec] = result
                self._remember(spec, result)
        return assemble(self.ratings, self.protocol, [found[spec] for spec in self.specs])

    def build_on(self, earlier: Comparison) -> bool:
        """Take over the results that today's code would find again. True if that is all of them."""
        now = assemble(self.ratings, self.protocol, [])
        alike = all(
            vars(earlier)[key] == vars(now)[key] for key in ("data", "protocol", "versions")
        )
        results = {result.spec: result for result in earlier.scored if alike}
        # No version number says whether someone's own model has changed.
        ours = [spec for spec in self.specs if spec.model.__module__.startswith("cfviz.")]
        known = [spec for spec in ours if str(spec) in results]
        for spec in known:
            self._remember(spec, results[str(spec)])
        return known == self.specs

    def _remember(self, spec: Spec, result: Result) -> None:
        if result.error is None:  # a failure may not happen again
            with _results_lock:
                _results[self._key_of(spec)] = result

    def _key_of(self, spec: Spec) -> tuple[str, Protocol, str]:
        return self.ratings.digest, self.protocol, str(spec)
