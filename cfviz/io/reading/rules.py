"""An ordered list of named rules. A test holds each to its example."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class NamedRule[Facts, Outcome]:
    applies: Callable[[Facts], object]
    outcome: Outcome
    example: str  # a file that this rule is the first to fit, with | between its lines


class Rules[Facts, Outcome](list[NamedRule[Facts, Outcome]]):
    def rule(self, outcome: Outcome, example: str) -> Callable[[Callable[[Facts], object]], None]:
        return lambda applies: self.append(NamedRule(applies, outcome, example))

    def first(self, facts: Facts) -> NamedRule[Facts, Outcome] | None:
        return next((rule for rule in self if rule.applies(facts)), None)
