"""The worked solution as one page that needs no script, font or network, and prints well."""

from collections.abc import Sequence

from markupsafe import Markup

from cfviz.walkthrough import latex, working
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.case import Case
from cfviz.walkthrough.sentences import settings_in_force, verdict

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


def page(title: str, body: Markup) -> str:
    return str(m.say(_PAGE, title=title, style=Markup(m.STYLE), body=body))


def solution(case: Case, data_name: str, what_ifs: Sequence[str] = ()) -> str:
    """Every step, on a page or two. `what_ifs` say how the case departs from the data as given."""
    return page(_title(case), _body(case, data_name, what_ifs))


def solution_in_latex(case: Case, data_name: str, what_ifs: Sequence[str] = ()) -> str:
    return latex.document(latex.of(m.tag("h1", _title(case)) + _body(case, data_name, what_ifs)))


def _title(case: Case) -> str:
    return f"Worked solution: {case.name('item')} for {case.name('user')}"


def _body(case: Case, data_name: str, what_ifs: Sequence[str]) -> Markup:
    what_if = f" What if {', '.join(what_ifs)}?" if what_ifs else ""
    about = m.join(
        m.tag("p", verdict(case), kind="sentence"),
        m.note(f"Data: {data_name}. {settings_in_force(case)}.{what_if}"),
        m.note("Model: ", m.tag("code", case.spec), ". Only the display is rounded."),
    )
    head = m.tag("div", m.tag("div", about), m.tag("div", working.matrix_of(case)), kind="beside")
    return head + working.prediction(case)
