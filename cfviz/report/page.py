"""A comparison as one HTML file, which opens offline and asks the network for nothing."""

from collections.abc import Iterator
from html import escape

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from cfviz.charts import comparison as charts
from cfviz.charts import standings
from cfviz.evaluation.breakdowns import GROUPINGS, attributes, breakdowns, overlap
from cfviz.evaluation.conditions import conditions
from cfviz.evaluation.metrics import DECIDING, METRICS
from cfviz.evaluation.protocol import TASKS
from cfviz.evaluation.question import about_entrants, question
from cfviz.evaluation.results import Comparison
from cfviz.evaluation.significance import METHOD, leads_with
from cfviz.evaluation.verdict import about_groups, verdicts
from cfviz.report import tables
from cfviz.report.reproduce import command

_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:"
_STYLE = """
body { font: 17px/1.45 system-ui, sans-serif; color: #1c2127; background: #fff;
  max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h2 { margin-top: 2.5rem; }
pre { white-space: pre-wrap; background: #f2f4f7; padding: 0.8rem; }
.verdict { border-left: 4px solid #1f83c9; padding-left: 1rem; }
.scores { font-size: 15px; }
.scores, .plotly-graph-div { break-inside: avoid; margin-bottom: 1rem; }
"""


def html_report(comparison: Comparison, name: str) -> str:
    """`name` is the data set's."""
    title = f"Models compared on {escape(name)}"
    return "\n".join(
        [
            '<!doctype html><html lang="en"><head><meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{title}</title><style>{_STYLE}{tables.STYLE}</style>",
            f"<script>{get_plotlyjs()}</script></head><body><h1>{title}</h1>",
            *_findings(comparison),
            *_depth(comparison),
            *_method(comparison),
            "</body></html>",
        ]
    )


def _findings(comparison: Comparison) -> Iterator[str]:
    for one in verdicts(comparison):
        said = f"<b>{TASKS[one.task]}: {escape(one.headline)}</b> {escape(one.detail)}"
        yield f'<p class="verdict">{said}</p>'
        if comparison.contestants(one.task):
            yield _chart(standings.dots(comparison, one)) + _text(standings.reading([one]))
    yield from map(_text, filter(None, [question(comparison), *about_entrants(comparison)]))
    yield _text(conditions(comparison))
    yield "<h2>Leaderboard</h2>"
    if several := comparison.fold_count > 1:
        yield _text("The mean over the folds ± their standard deviation.")
    for view, title in tables.views(comparison).items():
        yield f"<h3>{title}</h3>{tables.leaderboard(comparison, view)}"
    for one in verdicts(comparison):
        if one.leader or (several and comparison.contestants(one.task)):
            yield f"<h2>{TASKS[one.task]}</h2>"
        if one.leader:
            leads = leads_with(comparison, one.task, one.leader)
            yield _text(one.statistics) + tables.leads_table(leads, one.task)
        if several and comparison.contestants(one.task):
            yield _chart(charts.by_fold(comparison, DECIDING[one.task]))


def _depth(comparison: Comparison) -> Iterator[str]:
    if not comparison.scored:
        return
    yield "<h2>Group by group</h2>"
    for grouping in (*GROUPINGS, *attributes(comparison)):
        for breakdown in breakdowns(comparison, grouping):
            yield _text(about_groups(comparison, breakdown))
            yield _chart(charts.by_group(comparison, breakdown))
    if (found := overlap(comparison))[0]:
        yield _text("The share of a user's list that two models have in common.")
        yield _chart(charts.overlap(*found))
    yield "<h2>Time</h2>" + _chart(charts.times(comparison))


def _method(comparison: Comparison) -> Iterator[str]:
    data, protocol = comparison.data, comparison.protocol
    errors = "RMSE and MAE cover every held-out rating, clipped to the scale. "
    own = " that the user did not rate there" * (protocol.seen == "exclude")
    rules = (
        "Every model saw the same folds, and learned from training ratings only. "
        f"{errors * (not comparison.implicit)}Lists are drawn from every item seen in "
        f"training{own}. {METHOD}"
    )
    yield "<h2>Protocol</h2>" + _text(comparison.worded(rules))
    sizes = "{users:,} users, {items:,} items, {ratings:,} ".format(**data)
    scale = "ratings, on a scale of {:g} to {:g}".format(*data["scale"])
    yield tables.facts_table(
        {
            "Data": sizes + ("pairs of the two" if comparison.implicit else scale),
            "Digest (SHA-256)": data["digest"],
            "Split": comparison.describe_split(),
            "Seed": protocol.seed,
            "Versions": ", ".join(f"{name} {one}" for name, one in comparison.versions.items()),
        }
    )
    yield "<h2>Settings</h2>" + tables.settings_table(comparison.scored)
    yield "<h2>Metrics</h2>"
    about = {comparison.title(m): comparison.worded(METRICS[m].about) for m in comparison.metrics}
    yield tables.facts_table(about)
    yield "<h2>To reproduce it</h2>" + _text(
        "With the files under Data and code, on the Compare page:"
    )
    yield f"<pre>{escape(command(comparison))}</pre>"


def _text(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _chart(figure: go.Figure) -> str:
    height, config = f"{figure.layout.height}px", {"displayModeBar": False}
    return figure.to_html(config, include_plotlyjs=False, full_html=False, default_height=height)
