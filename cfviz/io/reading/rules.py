"""An ordered list of named rules. A test holds each to its example."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

Facts = TypeVar("Facts")
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Rule(Generic[Facts, Outcome]):
    applies: Callable[[Facts], object]
    outcome: Outcome
    example: str  # a file that this rule is the first to fit, with | between its lines


class Rules(list[Rule[Facts, Outcome]]):
    def rule(self, outcome: Outcome, example: str) -> Callable[[Callable[[Facts], object]], None]:
        return lambda applies: self.append(Rule(applies, outcome, example))

    def first(self, facts: Facts) -> Rule[Facts, Outcome] | None:
        return next((rule for rule in self if rule.applies(facts)), None)
