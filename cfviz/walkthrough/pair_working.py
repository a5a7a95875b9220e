"""The arithmetic of one similarity: a sentence, a table of the shared entries, and the formula."""

import math

from markupsafe import Markup

from cfviz.numbers import Figures, factor, ratio, trimmed
from cfviz.similarity import kernels
from cfviz.similarity.pair import Pair, Side
from cfviz.walkthrough import bars
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.wording import Wording, cell_ref, readable, spoken
from cfviz.words import counted

WRITTEN = 4  # terms of a sum that are written out; a longer sum shows fewer, and then dots


def names(pair: Pair) -> Markup:
    a, b = (readable(pair.axis, side.name) for side in (pair.a, pair.b))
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
    return m.say("{}, and a similarity of {}.", shared, value)


def formula(pair: Pair) -> Markup:
    """In symbols, then in this pair's numbers, before any discount."""
    words = Wording.of(pair.ratings, pair.axis).summing
    symbols, numbers, totals = _lines(pair, words)
    if pair.overlap == 0:
        return m.join(m.equation(words.sim, symbols), _legend(pair, words))
    undefined = math.isnan(pair.raw)
    result = "undefined" if undefined else ratio(pair.raw)
    last = m.join(totals, " = ", m.term("similarity", result, ref=f"s{pair.b.index}"))
    lines = [symbols, *([numbers] if numbers else []), last]
    why = m.note(_why_undefined(pair)) if undefined else ""
    return m.join(m.equation(words.sim, *lines), why, _legend(pair, words))


def discount(words: Wording, pair: Pair | None = None) -> Markup:
    """The discount for a small overlap, and its numbers if it applies to a pair."""
    n, b = m.symbol("n"), m.symbol("β")
    lines = [m.join(words.sim, " × ", m.fraction(m.say("min({}, {})", n, b), b))]
    if pair and pair.beta and not math.isnan(pair.raw):
        beta, after = trimmed(pair.beta, 6), m.term("similarity", ratio(pair.similarity))
        share = m.fraction(f"min({pair.overlap}, {beta})", beta)
        lines.append(m.join(ratio(pair.raw), " × ", share, " = ", after))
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
            name = readable(pair.axis, flat.name)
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
            _closeness(kind, m.sigma(m.say(gap, x, y)), m.symbol("n")),
            _closeness(kind, gaps, n),
            _closeness(kind, total, n),
        )

    products = m.series([m.say("{}·{}", *both) for both in zip(xs, ys, strict=True)], n)
    below = m.say("{} × {}", *(m.root(figures(side.size)) for side in (pair.a, pair.b)))
    if kind == kernels.WHOLE_COSINE:
        norms = (
            m.term("one", "‖", m.symbol("r", words.one), "‖"),
            m.term("other", "‖", m.symbol("r", words.other), "‖"),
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


def _closeness(kind: int, gaps: object, count: object) -> Markup:
    if kind == kernels.MSD:
        return m.fraction(1, m.join("1 + ", m.fraction(gaps, count)))
    return m.fraction(1, m.join("1 + ", m.root(gaps) if kind == kernels.EUCLIDEAN else gaps))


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
        meaning = f" ‖r‖ is the length of all of one {pair.axis}’s {words.rating}s, shared or not."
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
    for place, index in enumerate(pair.shared[:count]):
        name = spoken(pair.ratings, across, index)
        entries = (_cell(pair, side, role, place, narrow) for side, role in sides)
        cells = [*entries, *(figures(column[place]) for column in parts)]
        rows.append(m.row(m.tag("span", name, kind="name", title=name), m.cells(*cells)))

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
        m.tag("span", m.symbol(letter), ": ", readable(pair.axis, side.name), kind="name")
        for letter, side in (("x", pair.a), ("y", pair.b))
    )
    return m.table("list shared narrow" if narrow else "list shared", ["", a, b, *sums], rows)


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
    return m.say(
        "<small>{} − {} =</small> {}", figures(rating), factor(figures(rating - value)), shown
    )
