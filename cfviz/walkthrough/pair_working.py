"""The arithmetic of one similarity: a sentence, a table of the shared entries, and the formula."""

import math
from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from cfviz.numbers import Figures, factor, ratio, trimmed
from cfviz.similarity import kernels
from cfviz.similarity.measures import distance_of
from cfviz.similarity.pair import Pair, Side
from cfviz.titles import distinct_starts, shortened
from cfviz.walkthrough import bars
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.wording import SURE_LETTERS, Wording, cell_ref, readable, spoken
from cfviz.words import counted

WRITTEN = 4  # terms of a sum that are written out; a longer sum shows fewer, and then dots
_SQUARED = 7  # and the same for a length, which has a line to itself


def both_names(pair: Pair) -> list[str]:
    return readable(pair.ratings, pair.axis, [pair.a.index, pair.b.index])


def names(pair: Pair) -> Markup:
    a, b = both_names(pair)
    return m.say("{} and {}", m.term("one", a), m.term("other", b))


def sentence(pair: Pair, discounted: bool = False) -> Markup:
    words, who = Wording.of(pair.ratings, pair.axis), names(pair)
    if pair.overlap == 0:
        template = "{} have no {} in common, so their similarity is undefined, which is not 0."
        return m.say(template, who, words.across_axis)
    shared = m.say("{} have {} in common", who, counted(pair.overlap, words.across_axis))
    if math.isnan(pair.raw):
        return m.say("{}, but their similarity is undefined.", shared)
    value = m.term("similarity", ratio(pair.raw), ref=f"s{pair.b.index}")
    if discounted and pair.similarity != pair.raw:
        value += m.say(", discounted to {}", m.term("similarity", ratio(pair.similarity)))
    if pair.measure.distance:
        template = "{}, a {} of <b>{}</b>, and so a similarity of {}."
        return m.say(template, shared, pair.measure.distance, _distance(pair), value)
    return m.say("{}, and a similarity of {}.", shared, value)


def _distance(pair: Pair) -> str:
    return Figures.of(pair.ratings)(distance_of(pair.raw))


def formula(pair: Pair) -> Markup:
    """In symbols, then in this pair's numbers, before any discount."""
    words = Wording.of(pair.ratings, pair.axis).summing
    symbols, numbers, totals = _lines(pair, words)
    left = m.symbol("d") if pair.is_distance else words.sim
    if pair.overlap == 0:
        return m.join(m.equation(left, symbols), _legend(pair, words))
    first = [symbols, *([numbers] if numbers else [])]
    if pair.is_distance and not math.isnan(pair.raw):
        closeness = (m.fraction(1, m.join("1 + ", d)) for d in (left, _distance(pair)))
        worked = m.equation(left, *first, (totals, m.tag("b", _distance(pair))))
        worked += m.equation(words.sim, (*closeness, _result(pair)))
    else:
        worked = m.equation(left, *first, (totals, _result(pair)))
    why = m.note(_why_undefined(pair)) if math.isnan(pair.raw) else ""
    return m.join(worked, why, _lengths(pair, words), _legend(pair, words))


def in_a_line(pair: Pair, short_names: Sequence[str] = ()) -> Markup:
    """The numbers alone, for a pair that has something in common."""
    _, numbers, totals = _lines(pair, Wording.of(pair.ratings, pair.axis).summing)
    sides = [numbers, totals] if numbers and pair.overlap <= WRITTEN else [totals]
    if pair.is_distance:
        sides = [m.fraction(1, m.join("1 + ", side)) for side in sides]
    left = m.say("sim({}, {})", *map(m.label, short_names or shortened(both_names(pair), 18)))
    return m.equation(left, (*sides, _result(pair)))


def _result(pair: Pair) -> Markup:
    result = "undefined" if math.isnan(pair.raw) else ratio(pair.raw)
    return m.term("similarity", result, ref=f"s{pair.b.index}")


def _lengths(pair: Pair, words: Wording) -> Markup:
    """Where a whole vector's length comes from, since the shared entries do not show it."""
    if pair.measure.formula != kernels.WHOLE_COSINE:
        return Markup()
    figures, letter, lines = Figures.of(pair.ratings), "c" if pair.measure.signed else "r", []
    for side, who in ((pair.a, words.one), (pair.b, words.other)):
        first = side.whole[: _SQUARED if len(side.whole) <= _SQUARED else 3]
        squares = m.series([f"{factor(figures(value))}²" for value in first], len(side.whole))
        left = m.join("‖", m.symbol(letter, who), "‖²")
        lines.append(m.equation(left, (squares, _product_figures(pair)(side.size))))
    return m.tag("div", *lines, kind="lengths")


def discount(words: Wording, pair: Pair | None = None) -> Markup:
    """The discount for a small overlap, and its numbers if it applies to a pair."""
    n, b = m.symbol("n"), m.symbol("β")
    lines: list[object] = [m.join(words.sim, " × ", m.fraction(m.say("min({}, {})", n, b), b))]
    if pair and pair.beta and not math.isnan(pair.raw):
        beta, after = trimmed(pair.beta, 6), m.term("similarity", ratio(pair.similarity))
        share = m.fraction(f"min({pair.overlap}, {beta})", beta)
        lines.append((m.join(ratio(pair.raw), " × ", share), after))
    return m.equation("discounted", *lines)


def _product_figures(pair: Pair) -> Figures:
    """Manhattan sums differences, which are no finer than the ratings."""
    figures = Figures.of(pair.ratings)
    return (
        figures if pair.measure.formula == kernels.MANHATTAN else figures.for_products(pair.overlap)
    )


def _why_undefined(pair: Pair) -> str:
    if pair.measure.formula != kernels.JACCARD and not pair.is_distance:
        flat = min(pair.a, pair.b, key=lambda side: side.size)
        if flat.size <= 1e-12 * pair.ratings.signal_scale.span**2:
            name = spoken(pair.ratings, pair.axis, flat.index)
            return f"Every compared value of {name} is 0, so this divides by zero."
    return "They have less in common than the minimum overlap."


def _lines(pair: Pair, words: Wording) -> tuple[Markup, Markup | None, Markup]:
    """The right-hand side in symbols, with every term, and with the sums worked out."""
    kind, figures, n = pair.measure.formula, _product_figures(pair), pair.overlap
    if kind == kernels.JACCARD:
        a, b = m.term("one", m.symbol("n", words.one)), m.term("other", m.symbol("n", words.other))
        sizes = m.term("one", int(pair.a.size)), m.term("other", int(pair.b.size))
        symbols = m.fraction(m.symbol("n"), m.say("{} + {} − {}", a, b, m.symbol("n")))
        return symbols, None, m.fraction(n, m.say("{} + {} − {}", *sizes, n))

    x, y = (
        m.term("one", _entry(pair, words, words.one)),
        m.term("other", _entry(pair, words, words.other)),
    )
    xs, ys = _written(pair, pair.a, "one"), _written(pair, pair.b, "other")
    total = figures(pair.total)
    if pair.is_distance:
        gap = "|{} − {}|" if kind == kernels.MANHATTAN else "({} − {})²"
        gaps = m.series([m.say(gap, *both) for both in zip(xs, ys, strict=True)], n)
        return (
            _apart(kind, m.sigma(m.say(gap, x, y)), m.symbol("n")),
            _apart(kind, gaps, n),
            _apart(kind, total, n),
        )

    products = m.series([m.say("{}·{}", *both) for both in zip(xs, ys, strict=True)], n)
    below = m.say("{} × {}", *(m.root(figures(side.size)) for side in (pair.a, pair.b)))
    if kind == kernels.WHOLE_COSINE:
        letter = "c" if pair.measure.signed else "r"
        norms = (
            m.term("one", "‖", m.symbol(letter, words.one), "‖"),
            m.term("other", "‖", m.symbol(letter, words.other), "‖"),
        )
        symbols = m.fraction(m.sigma(x, " ", y), m.say("{} {}", *norms))
        return symbols, m.fraction(products, below), m.fraction(total, below)

    roots = [m.root(m.series([m.join(v, "²") for v in values], n)) for values in (xs, ys)]
    lines = (
        m.fraction(m.sigma(x, " ", y), m.say("{} {}", *(m.root(m.sigma(v, "²")) for v in (x, y)))),
        m.fraction(products, m.say("{}\u00a0× {}", *roots)),
        m.fraction(total, below),
    )
    if kind == kernels.SHRUNK_COSINE:
        symbols, numbers = _shrinkage(m.symbol("n")), _shrinkage(n)
        return lines[0] + symbols, lines[1] + numbers, lines[2] + numbers
    return lines


def _apart(kind: int, gaps: object, count: object) -> Markup:
    if kind == kernels.MSD:
        return m.fraction(gaps, count)
    return m.root(gaps) if kind == kernels.EUCLIDEAN else m.join(gaps)


def _shrinkage(n: object) -> Markup:
    return m.join(" × ", m.fraction(m.join(n, " − 1"), m.join(n, f" + {kernels.SHRINKAGE - 1}")))


def _entry(pair: Pair, words: Wording, who: str) -> Markup:
    """One compared value, in symbols."""
    if not pair.measure.signed:
        return words.cell("r", who)
    center = {
        "own mean": m.symbol("μ", who),
        "other axis's mean": m.symbol("μ", words.across),
        "baseline": words.cell("b", who),
        "none": m.symbol("m", who),
    }[pair.measure.centering]
    return m.say("({} − {})", words.cell("r", who), center)


def _written(pair: Pair, side: Side, role: m.Role) -> list[Markup]:
    count, figures = WRITTEN if pair.overlap <= WRITTEN else 2, Figures.of(pair.ratings)
    return [
        m.term(role, factor(figures(value)), ref=cell_ref(pair.axis, side.index, across))
        for value, across in zip(side.compared[:count], pair.shared[:count], strict=True)
    ]


def _legend(pair: Pair, words: Wording) -> Markup:
    measure, across = pair.measure, words.across_axis
    if measure.formula == kernels.JACCARD:
        own = m.symbol("n", words.one)
        return m.note(
            m.say("{} counts the shared {}s, and {} all of one’s own.", m.symbol("n"), across, own)
        )
    meaning = {
        "own mean": f" μ is the mean of all of that {pair.axis}’s {words.rating}s.",
        "other axis's mean": f" μ is the mean of that {across}’s {words.rating}s.",
        "baseline": " b is the baseline: the overall mean, plus the user’s and the item’s bias.",
        "none": " m is the mean over those alone." if pair.measure.signed else "",
    }[measure.centering]
    if measure.formula == kernels.WHOLE_COSINE:
        which = ("c", "centered ") if measure.signed else ("r", "")
        meaning += " ‖{}‖ is the length of all of one’s {}values, shared or not.".format(*which)
    if pair.ratings.implicit:
        meaning += " r = log₂(1 + count)."
    return m.note(m.say("Σ runs over the {} shared {}s.{}", m.symbol("n"), across, meaning))


def table(pair: Pair, limit: int, narrow: bool = False) -> Markup:
    """A line for each shared entry, up to about `limit`, and the sums of them all."""
    if pair.overlap == 0:
        return Markup()
    across, sums = Wording.of(pair.ratings, pair.axis).across_axis, _summed_columns(pair)
    figures, count = (
        _product_figures(pair),
        limit if pair.overlap > limit + 1 else pair.overlap,
    )
    parts = [values[:count].tolist() for values, _ in sums.values()]
    sides: tuple[tuple[Side, m.Role], ...] = (pair.a, "one"), (pair.b, "other")
    rows = []
    shown = readable(pair.ratings, across, pair.shared[:count])
    for place, (name, short) in enumerate(
        zip(shown, distinct_starts(shown, SURE_LETTERS), strict=True)
    ):
        entries = (_cell(pair, side, role, place, narrow) for side, role in sides)
        cells = [*entries, *(figures(column[place]) for column in parts)]
        rows.append(m.row(m.tag("span", short, kind="name", title=name), m.cells(*cells)))

    def add_line(head: object, values: list[float], kind: str) -> None:
        rows.append(m.row(head, m.cells("", "", *map(figures, values)), kind=kind))

    totals = [total for _, total in sums.values()]
    rests = [figures.lost(column, total) for column, total in zip(parts, totals, strict=True)]
    if count < pair.overlap:
        add_line(bars.more(pair.overlap - count, limit), rests, "folded")
    elif any(rests):
        add_line("Rounding", rests, "folded")
    if sums:
        add_line("Sum", totals, "total")
    a, b = (
        m.tag("span", m.symbol(letter), ": ", name, kind="name")
        for letter, name in zip("xy", distinct_starts(both_names(pair), 9), strict=True)
    )
    written = np.concatenate([pair.a.compared[:count], pair.b.compared[:count]])
    exact = np.allclose(written, written.round(Figures.of(pair.ratings).places), 0, 1e-12)
    heads = (title if exact else f"≈ {title}" for title in sums)
    return m.table("list shared narrow" if narrow else "list shared", ["", a, b, *heads], rows)


def _summed_columns(pair: Pair) -> dict[str, tuple]:
    kind = pair.measure.formula
    if kind == kernels.JACCARD:
        return {}
    title = "|x − y|" if kind == kernels.MANHATTAN else "(x − y)²" if pair.is_distance else "x·y"
    columns = {title: (pair.terms, pair.total)}
    if not pair.is_distance and kind != kernels.WHOLE_COSINE:
        columns |= {
            "x²": (pair.a.compared**2, pair.a.size),
            "y²": (pair.b.compared**2, pair.b.size),
        }
    return columns


def _cell(pair: Pair, side: Side, role: m.Role, place: int, narrow: bool) -> Markup:
    figures, rating, value = Figures.of(pair.ratings), side.ratings[place], side.compared[place]
    shown = m.term(role, figures(value), ref=cell_ref(pair.axis, side.index, pair.shared[place]))
    if not pair.measure.signed:
        return shown
    if narrow:
        return m.say("<small>{} →</small> {}", figures(rating), shown)
    sign = "≈" if figures.lost([rating, value - rating], value) else "="
    center = factor(figures(rating - value))
    return m.say("<small>{} − {} {}</small> {}", figures(rating), center, sign, shown)
