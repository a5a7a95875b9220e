"""A page and its link parameters."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from cfviz.errors import CfvizError


@dataclass(frozen=True)
class View:
    page: str
    parameters: tuple[tuple[str, tuple[str, ...]], ...] = ()

    def all(self, name: str) -> tuple[str, ...]:
        return dict(self.parameters).get(name, ())

    def get(self, name: str, default: str | None = None) -> str:
        if values := self.all(name):
            return values[0]
        if default is None:
            raise CfvizError(f"It needs {name}, from the step or written as {name}=...")
        return default

    def one_of(self, name: str, known: Collection[str]) -> str:
        if (text := self.get(name)) not in known:
            raise CfvizError(f'{name} must be one of {", ".join(list(known)[:30])}, not "{text}".')
        return text

    def number(self, name: str, default: float | None = None) -> float:
        text = self.get(name, None if default is None else str(default))
        try:
            return float(text)
        except ValueError:
            raise CfvizError(f'{name} must be a number, not "{text}".') from None

    def changed(self, changes: Mapping[str, tuple[str, ...]]) -> View:
        return View(self.page, tuple((dict(self.parameters) | dict(changes)).items()))
