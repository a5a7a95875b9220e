"""Why an item is in a list: the few terms of its score that matter most, and the rest."""

from dataclasses import dataclass
from typing import cast

from cfviz.factorization.latent import ends
from cfviz.models import Model, Term
from cfviz.models.factors import FactorModel

MOST_TERMS = 6


@dataclass(frozen=True)
class Reason:
    """score = the base, if the model has one, plus the largest terms, plus the rest."""

    score: float
    base: Term | None  # a mean that every item starts from
    terms: list[Term]
    notes: list[str]  # for each term, the rating or the items behind it
    rest: list[float]
    leader: Term | None  # the one that adds the most, if any adds
    interval: tuple[float, float] | None  # of the rating, from a model that says how sure it is


def reason(model: Model, user: int, item: int) -> Reason:
    train = model.train
    cell = train.user_labels[user], train.item_labels[item]
    terms = model.explain_rank(*cell)
    score = sum(term.value for term in terms)
    base = terms.pop(0) if terms and terms[0].base else None
    leader = max((term for term in terms if term.value > 0), key=_size, default=None)
    terms.sort(key=lambda term: (term is not leader, -_size(term)))
    shown = sorted(terms[:MOST_TERMS], key=lambda term: -term.value)
    notes = [_note(model, user, item, term) for term in shown]
    rest = [term.value for term in terms[MOST_TERMS:]]
    interval = model.predict(*cell).interval if model.gives_intervals else None
    return Reason(score, base, shown, notes, rest, leader, interval)


def _size(term: Term) -> float:
    return abs(term.value)


def _note(model: Model, user: int, item: int, term: Term) -> str:
    train = model.train
    if term.source:
        axis, source = term.source
        rater, rated = (source, item) if axis == "user" else (user, source)
        value = train.rating(train.user_labels[rater], train.item_labels[rated])
        return "" if value is None else f"{'count' if train.implicit else 'rated'} {value:g}"
    if model.has_factors and term.factor is not None:
        factored = cast(FactorModel, model)
        both = ends(factored, term.factor, 3)
        same_end = both.high if factored.item_factors[item, term.factor] > 0 else both.low
        names = train.names("item")[same_end[same_end != item][:2]]
        return f"like {' and '.join(names)}" if len(names) else ""
    return ""
