"""What a search for a book's answer found, and where each match parts from what is on screen."""

import math
from collections.abc import Iterator, Mapping

import numpy as np
from markupsafe import Markup

from cfviz.models.books import BOOKS, CONVENTIONS
from cfviz.numbers import ratio
from cfviz.ratings import Ratings
from cfviz.similarity import MEASURES, Measure, kernels
from cfviz.similarity.measures import distance_of
from cfviz.titles import shortened
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.case import Case, NeighborCase
from cfviz.walkthrough.matching import Match, Matches, Printed
from cfviz.walkthrough.sentences import settings_in_force
from cfviz.words import counted, listed

_LISTED = 5
_ADVICE = "Check the ratings against the book’s, and that it asks about the same"


def parting(present: Case, other: Case) -> tuple[str, str]:
    """The first step at which the other case differs, and how."""
    if other.model.title != present.model.title:
        how = f"compares {other.axis}s" if other.model.neighbor_axis else "uses no neighbors"
        return "question", f"It {how}."
    if other.hidden != present.hidden or len(other.rows) != len(present.rows):
        fate = (
            "hides"
            if other.hidden
            else "keeps"
            if present.hidden
            else "differs on whether to count"
        )
        return "question", f"It {fate} the cell’s own rating."
    if isinstance(present, NeighborCase) and isinstance(other, NeighborCase):
        for step, column in (("similarity", "raw_similarity"), ("discount", "similarity")):
            ours = present.candidates.set_index("name")[column]
            theirs = other.candidates.set_index("name")[column].reindex(ours.index)
            apart = np.flatnonzero(~np.isclose(ours, theirs, equal_nan=True))
            if len(apart):
                now, then = (
                    ratio(s.iloc[apart[0]]).replace("–", "undefined") for s in (ours, theirs)
                )
                return step, f"That of {ours.index[apart[0]]} is {then}, not {now}."
        if set(present.neighbors["index"]) != set(other.neighbors["index"]):
            return "selection", f"It uses {_neighbors(other)}, not {_neighbors(present)}."
    if not math.isclose(other.explanation.score, present.explanation.score, abs_tol=1e-9):
        then, now = (one.figures(one.explanation.score) for one in (other, present))
        step = "weights" if isinstance(other, NeighborCase) else "offsets"
        return step, f"The sum comes to {then}, not {now}."
    if not math.isclose(other.answer, present.answer, abs_tol=1e-9):
        return "result", "It clips the sum to the scale." if other.clipped else "It does not clip."
    return "", "At no step, on this cell."


def _neighbors(case: NeighborCase) -> str:
    names = case.neighbors["name"].tolist()
    return listed(shortened(names, 24)) if len(names) <= 3 else counted(len(names), "neighbor")


def _verdict(found: Matches, printed: Printed) -> Markup:
    number, share = m.term("answer", printed), f"{found.fitting:,} of the {found.tried:,}"
    if not found.matches and not found.already:
        template = "None of the {:,} conventions that were tried gives {}. {} cell."
        return m.say(template, found.tried, number, _ADVICE)
    if found.nearly:
        which = "the present one is" if found.already else "these are"
        template = "No convention gives {} exactly, but {} off by one in the last place, as a book "
        return m.say(template + "is when it rounds along the way.", number, which)
    said = m.say("The present convention gives {} already. ", number) if found.already else Markup()
    if found.meaningless:
        template = "{} conventions that were tried give {}, so a match means nothing. "
        return said + m.say(template + "Try more decimals, or another cell.", share, number)
    if found.already:
        return said
    books = list(dict.fromkeys(CONVENTIONS[one.book].name for one in found.matches if one.book))
    if len(books) == 1:
        return m.say("<b>{}</b> gives {}.", books[0], number)
    if books:
        template = "{} books give {}. Another decimal, or another cell, may tell them apart."
        return m.say(template, len(books), number)
    return m.say("No listed book gives {}, but {} conventions that were tried do.", number, share)


def of_cell(ratings: Ratings, case: Case, printed: Printed, found: Matches) -> Markup:
    """The verdict, and a line for each of the best matches. A click on one follows it."""
    rows = [_line(ratings, case, match) for match in found.matches[:_LISTED]]
    head = ["Convention", "gives", "first parts from the present one at"]
    return m.join(
        m.tag("p", _verdict(found, printed), kind="sentence"),
        m.table("list matches", head, rows) if rows else "",
        m.note(_unlisted(found), "Click a convention to see that step.") if rows else "",
    )


def _unlisted(found: Matches) -> str:
    """Why the table has fewer lines than the verdict counts."""
    said = ""
    if (more := len(found.matches) - _LISTED) > 0:
        said = f"Not listed: {counted(more, 'other way')} to get it, by as many changes or more. "
    if found.already:
        return said + "Only books are listed. "
    if found.fitting > len(found.matches):
        said += "Conventions that only add a needless change, or a larger k, are left out. "
    return said


def _line(ratings: Ratings, case: Case, match: Match) -> Markup:
    other = Case.of(ratings, match.spec, *case.labels)
    step, how = parting(case, other)
    book = m.tag("b", CONVENTIONS[match.book].name) if match.book else ""
    changes = m.tag("span", _changes(case, other), kind="link")
    act = f"follow {match.spec} {step or 'result'} {match.book or ''}"
    where = m.join(m.tag("b", f"{step.title()}. ") if step else "", how)
    gives = m.term("answer", other.figures(other.answer))
    return m.row(m.button(act, book, " ", changes), m.cells(gives, where))


def _changes(present: Case, other: Case) -> str:
    now, then = (settings_in_force(one).split(" · ") for one in (present, other))
    if present.model.walkthrough != other.model.walkthrough:
        return " · ".join(then)
    undone = [f"no longer: {part}" for part in now[5:] if part not in then]
    return " · ".join([*(part for part in then if part not in now), *undone]) or "as it is"


# A pair


def of_pair(values: Mapping[str, tuple[float, float]], chosen: str, printed: Printed) -> Markup:
    """Which measures give a number, out of each one's similarity before any discount and after."""
    readings = [one for name, both in values.items() for one in _readings(name, *both)]
    nearly = not any(printed.fits(value) for _, _, value in readings)
    matches = [(name, form) for name, form, value in readings if printed.fits(value, nearly)]
    number, fitting = m.term("similarity", printed), len({name for name, _ in matches})
    if not matches:
        return m.tag("p", m.say("No measure gives {}. {} pair.", number, _ADVICE))
    if 3 * fitting > len(values):
        template = "{} of the {} measures give {}, so a match means nothing. Try another pair."
        return m.tag("p", m.say(template, fitting, len(values), number))
    lines = (
        m.tag(
            "li",
            m.button(f"measure {name}", MEASURES[name].title, kind="link"),
            f"{form}{_used_by(name)}. {_measures_part(MEASURES[chosen], MEASURES[name])}",
        )
        for name, form in matches
    )
    lead = (
        "No measure gives {} exactly. Off by one in the last place:"
        if nearly
        else "Your book’s {} may be:"
    )
    return m.tag("p", m.say(lead, number)) + m.tag("ul", *lines, kind="note")


def _readings(name: str, raw: float, discounted: float) -> Iterator[tuple[str, str, float]]:
    yield name, "", raw
    if not math.isnan(raw) and discounted != raw:
        yield name, ", after the discount", discounted
    if MEASURES[name].distance:
        yield name, ", as the distance itself", distance_of(raw)
    elif name in ("jaccard", "cosine-full") and raw != 0.5:
        yield name, ", as the distance 1 − similarity", 1 - raw


def _used_by(measure: str) -> str:
    sources = (b.source for b in BOOKS.values() if vars(b.spec.settings)["similarity"] == measure)
    return f" ({names})" if (names := "; ".join(dict.fromkeys(sources))) else ""


def _subtracted(measure: Measure) -> str:
    if measure.formula == kernels.CORRELATION:
        return "the means of the shared entries"
    return "nothing" if measure.centering == "none" else f"the {measure.centering}"


def _measures_part(present: Measure, other: Measure) -> str:
    if other is present:
        return "That is the present measure."
    if _subtracted(other) != _subtracted(present):
        then, now = _subtracted(other), _subtracted(present)
        return f"It parts at the first step: it subtracts {then} instead of {now}."
    if {other.formula, present.formula} == {kernels.COSINE, kernels.WHOLE_COSINE}:
        over = "whole vectors" if other.formula == kernels.WHOLE_COSINE else "shared entries alone"
        return f"It parts at the denominator, where it takes the lengths of the {over}."
    return f"It parts at the formula. {other.about}"
