"""The types of a log's events: which column holds them, and how much each should count."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from cfviz.errors import CfvizError
from cfviz.io.reading.cells import as_labels
from cfviz.io.reading.headings import words
from cfviz.io.reading.notes import Notes, listing, quote
from cfviz.io.reading.options import NONE, Answer, Question, ReadOptions
from cfviz.io.reading.table import Column

MOST_TYPES = 50
# The first that fits gives the weight, so "remove_from_cart" is no cart.
_USUAL_WEIGHTS = {
    r"remov|delet|cancel|return|refund|abandon|dislik|thumbs? down|un(lik|fav|foll|sub)|skip|hid"
    r"|impression|search|log ?(in|out)": 0.0,
    r"cart|basket|bag\b|checkout|warenkorb|panier|加购": 3.0,
    r"purchas|buy|bought|order|transaction|paid|pay\b|sale\b|conversion|booking|deliver|shipped"
    r"|kauf|achat|compra|покупка|购买": 5.0,
    r"fav|wish|like|save|collect|bookmark|shar|comment|follow|download|收藏": 2.0,
    r"(page ?|detail ?|product ?)?view|click|pv\b|visit|brows|open|play|watch|listen|read\b"
    r"|просмотр|浏览|点击": 1.0,
}
_HEADING = re.compile(
    r"(user )?(event|action|behaviou?r|interaction|activity|engagement|ereignis|aktion|evento)"
    r"( ?(type|name|code|kind)( id| code)?)?|(act|b) ?type|type( of \w+)?|行为(类型)?"
)


def usual_weight(name: str) -> float | None:
    """
    >>> [usual_weight(name) for name in ("PageView", "addtocart", "remove_from_cart", "7")]
    [1.0, 3.0, 0.0, None]
    """
    text = " ".join(words(name))
    found = (w for sign, w in _USUAL_WEIGHTS.items() if re.search(rf"\b(add ?to ?)?({sign})", text))
    return next(found, None)


def holds_event_types(column: Column) -> bool:
    """A few texts under a heading such as "behavior_type", or such as "view" and "purchase"."""
    if len(column.distinct) > MOST_TYPES or column.fractional or column.dated:
        return False
    heading = " ".join(words(column.heading))
    if _HEADING.fullmatch(heading.removesuffix(" id") if column.variety < 0.2 else heading):
        return True
    weights = [usual_weight(text) for text in column.sample()]
    return weights.count(None) < len(weights) / 2 and not {1, 5}.isdisjoint(weights)


def ask_if_codes(column: Column) -> None:
    """Few people give mostly the lowest rating, but most events are of the first type."""
    if column.small and not column.fractional and len(column.numbers) > 50:
        lowest = column.numbers == column.numbers.min()
        if len(column.distinct) > 2 and column.numbers.min() > 0 and lowest.mean() > 0.6:
            raise Question(
                f"Most values in {quote(column.name)} are the lowest. What are they?",
                Answer("Types of events", {"event": column.name, "rating": NONE}),
                Answer("Counts", {"rating": column.name, "kind": "implicit", "repeats": "sum"}),
                Answer("Ratings", {"rating": column.name}),
            )


def read_types(column: Column) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's place among the types, or -1; and the types. "View" and "view" are one."""
    places, distinct = pd.factorize(column.codes)
    texts = pd.Series(as_labels(column.table.text(distinct), column.table.literal), dtype="str")
    keys = texts if column.table.literal else texts.str.casefold()
    merged, _ = pd.factorize(keys.where(texts != ""))
    names = tuple(texts[~keys.duplicated() & (texts != "")])
    if not 0 < len(names) <= MOST_TYPES:
        raise CfvizError(
            f"A column of event types holds 1 to {MOST_TYPES} different texts, such as view and "
            f"purchase, but {quote(column.name)} holds {len(names):,}."
        )
    return merged[places].astype(np.int32), names


def proposed_weights(counts: Mapping[str, int]) -> dict[str, float]:
    """By their names, or else from 1 for the most common type to 5 for the rarest.

    >>> proposed_weights({"1": 900, "4": 10, "3": 60})
    {'1': 1.0, '4': 5.0, '3': 3.0}
    """
    known = {name: usual_weight(name) for name in counts}
    if any(known.values()):
        return {name: 1.0 if weight is None else weight for name, weight in known.items()}
    common = sorted(counts, key=lambda name: -counts[name])
    steps = np.linspace(1, 5, len(common)).round(1).tolist()
    return {name: steps[common.index(name)] for name in counts}


def _heaviest(weights: Mapping[str, float]) -> str:
    top = [name for name, weight in weights.items() if weight == max(weights.values())]
    return top[0] if len(top) == 1 else NONE


def weigh(
    names: tuple[str, ...], types: pd.Series, options: ReadOptions, given: str | None, notes: Notes
) -> ReadOptions:
    """The options with a weight for every type, and a target. Ask, if nothing was `given`."""
    tally, column = np.bincount(types, minlength=len(names)), str(options.event)
    counts = {names[n]: int(tally[n]) for n in np.argsort(-tally, kind="stable")}
    weights = proposed_weights(counts)
    if (given, options.weights, options.target) == (None, None, None):
        shown = listing(counts, lambda name: f"{quote(name)} ({counts[name]:,})")
        proposal = {"event": column, "weights": weights, "target": _heaviest(weights)}
        plain = {"event": NONE, "ignore": (column,), "rating": options.rating}
        raise Question(
            f"{quote(column)} holds types of events: {shown}. How much should each count?",
            Answer("Use the proposed weights", proposal),
            Answer("Count every event the same", plain),
            counts=counts,
        )

    def known(name: str) -> str:
        found = [one for one in counts if one.casefold() == name.casefold()]
        if not found:
            raise CfvizError(f"There is no event type {quote(name)}. There are {listing(counts)}.")
        return name if name in found else found[0]

    if options.weights is not None:
        weights = dict.fromkeys(counts, 0.0) | {known(n): w for n, w in options.weights.items()}
    target = options.target or _heaviest(weights)
    target = target if target == NONE else known(target)
    each = (f"{quote(name)} ({count:,}) as {weights[name]:g}" for name, count in counts.items())
    aim = "any event that counts" if target == NONE else quote(target)
    notes.append(f"Counted the events {', '.join(each)}. Lists are judged by {aim}.")
    return replace(options, weights=weights, target=target)
