"""The worked solution as one page that needs no script, font or network, and prints well."""

from collections.abc import Sequence
from dataclasses import replace

from markupsafe import Markup

from cfviz.numbers import ratio
from cfviz.walkthrough import bars, pair_working
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.case import Case
from cfviz.walkthrough.sentences import settings_in_force, verdict
from cfviz.walkthrough.steps import TITLES, View, step

_WORKED = 10  # candidates whose similarity is worked in full
_SHARED_LINES = 12

_PAGE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
<body class="sheet printed">
<h1>{title}</h1>
{body}
</body>
</html>
"""


def solution(case: Case, data_name: str, what_ifs: Sequence[str] = ()) -> str:
    """Every step as HTML. `what_ifs` say how the case departs from the data as given."""
    lines = min(len(case.neighbors) + 2 * bars.FOLDED, bars.UNFOLDED)
    view = View(lines=lines, revealed=True, printed=True)
    what_if = f" What if {', '.join(what_ifs)}?" if what_ifs else ""
    body = [
        m.tag("p", verdict(case), kind="sentence"),
        m.note(f"Data: {data_name}. {settings_in_force(case)}.{what_if}"),
        m.note("Model: ", m.tag("code", case.spec.resolved), ". Only the display is rounded."),
    ]
    kind = "short" if lines <= 3 * bars.FOLDED else None  # and so not split between pages
    for number, title in enumerate(TITLES, 1):
        worked = replace(step(case, number, view), details=Markup())
        pairs = _similarities(case) if title == "Similarity" else []
        worked = replace(worked, formula=Markup()) if pairs else worked
        body.append(m.tag("section", m.tag("h2", f"{number}. {title}"), worked.html(), kind=kind))
        body.extend(pairs)
    title = f"Worked solution: {case.name('item')} for {case.name('user')}"
    return str(m.say(_PAGE, title=title, style=Markup(m.STYLE), body=m.join(*body)))


def _similarities(case: Case) -> list[Markup]:
    sections = []
    for index in case.candidates["index"].head(_WORKED):
        pair = case.pair(index)
        heading = m.tag("h3", pair_working.names(pair), f": {ratio(pair.raw)}")
        table, formula = pair_working.table(pair, _SHARED_LINES), pair_working.formula(pair)
        sections.append(
            m.tag("section", heading, table or pair_working.sentence(pair), formula, kind="short")
        )
    if (more := len(case.candidates) - _WORKED) > 0:
        sections.append(m.note(f"The other {more:,} are worked in the same way."))
    return sections
