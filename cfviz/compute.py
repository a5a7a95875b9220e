"""How heavy work shares the machine: compiled kernels, BLAS threads and the memory budget."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import numba
import numpy as np
from threadpoolctl import ThreadpoolController

from cfviz.errors import CfvizError

MEMORY_BUDGET = 1_500_000_000  # bytes that one fit may take beyond the ratings themselves
BLOCK_CELLS = 500_000  # scores held at once; small enough to stay in the processor's cache


def kernel(function: Callable[..., Any]) -> Any:
    """Compile to run in threads, without the GIL. Sums may be reordered, but NaN keeps its meaning.

    numba's own parallel mode aborts the process when two visitors enter it at once.
    """
    compiled = numba.njit(nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})(
        function
    )
    with suppress(RuntimeError):  # with no folder to write to, each start compiles afresh
        compiled.enable_caching()
    return compiled


def require_memory(needed: float, what: str) -> None:
    """Refuse a job that is past the budget, before it allocates anything."""
    if needed > MEMORY_BUDGET:
        raise CfvizError(
            f"{what} would need {needed / 1e9:,.1f} GB, and the limit is {MEMORY_BUDGET / 1e9} GB. "
            "Filter the data to fewer users or items, or choose a smaller model."
        )


def blocks(rows: np.ndarray, width: int) -> Iterator[np.ndarray]:
    """Cut rows into pieces of about BLOCK_CELLS cells."""
    height = max(BLOCK_CELLS // max(width, 1), 32)
    for start in range(0, len(rows), height):
        yield rows[start : start + height]


class _SerialBlas:
    """BLAS's thread count is global, so the first caller in limits it and the last restores it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._callers = 0
        self._limiter: Any = None

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if self._callers == 0:
                self._limiter = _in_passing(_thread_pools().limit, limits=1, user_api="blas")
            self._callers += 1
        try:
            yield
        finally:
            with self._lock:
                self._callers -= 1
                if self._callers == 0:
                    _in_passing(self._limiter.restore_original_limits)


def _in_passing(function: Callable[..., Any], **arguments: Any) -> Any:
    """Call from a thread that then ends: while one that set a limit lives, no other can set it."""
    results = []
    thread = threading.Thread(target=lambda: results.append(function(**arguments)))
    thread.start()
    thread.join()
    return results[0]


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (SciPy's own BLAS must be loaded to be found)

    return ThreadpoolController()


# Folds already fill the cores, and one BLAS thread gives the same sums on any number of them.
serial_blas = _SerialBlas()
