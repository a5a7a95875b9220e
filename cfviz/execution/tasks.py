"""A piece of work that can run in a thread, in another process or on another machine."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from cfviz.errors import CfvizError


@dataclass(frozen=True, eq=False)
class Task:
    """Stands for `function(data, *arguments)`. Tasks share `data`, which a cluster gets once."""

    function: Callable[..., Any]
    data: Any
    arguments: tuple[Any, ...] = ()
    label: str = ""  # shown beside the progress bar
    holds_gil: bool = False  # if so, it runs in a process of its own
    steps: int = 1  # its part of the progress bar; it may count some off with `progress.step`


@dataclass(frozen=True)
class Failure:
    """What a task gives in place of its result when it raises."""

    reason: str


def attempt(function: Callable[..., Any], data: Any, arguments: tuple[Any, ...]) -> Any:
    try:
        return function(data, *arguments)
    except Exception as error:
        return failure(error)


def failure(error: Exception) -> Failure:
    if isinstance(error, CfvizError):
        return Failure(str(error))
    if isinstance(error, MemoryError):
        return Failure("It ran out of memory. Filter the data to fewer users or items.")
    logging.getLogger("cfviz").debug("A task failed.", exc_info=error)
    return Failure(f"It failed with {type(error).__name__}: {error}")
