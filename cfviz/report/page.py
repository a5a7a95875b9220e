"""A comparison as one HTML file, which opens offline and asks the network for nothing."""

from collections.abc import Iterator
from html import escape

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from cfviz.charts import comparison as charts
from cfviz.evaluation.breakdowns import GROUPINGS, breakdowns, overlap
from cfviz.evaluation.metrics import DECIDING, METRICS
from cfviz.evaluation.protocol import TASKS
from cfviz.evaluation.results import Comparison
from cfviz.evaluation.significance import METHOD, leaders_leads
from cfviz.evaluation.verdict import conditions, verdicts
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
    yield _text(conditions(comparison))
    yield "<h2>Leaderboard</h2>" + _text("The mean over the folds ± their standard deviation.")
    for view, (title, _) in tables.VIEWS.items():
        yield f"<h3>{title}</h3>{tables.leaderboard(comparison, view)}"
    for one in verdicts(comparison):
        if comparison.ranked(DECIDING[one.task]):
            yield f"<h2>{TASKS[one.task]}</h2>"
            yield _chart(charts.by_fold(comparison, DECIDING[one.task]))
        if one.leader:
            leads = leaders_leads(comparison, one.task)
            yield _chart(charts.intervals(comparison, one.task, leads)) + tables.leads_table(leads)


def _depth(comparison: Comparison) -> Iterator[str]:
    if not comparison.scored:
        return
    yield "<h2>Where each model wins</h2>"
    for grouping in GROUPINGS:
        for breakdown in breakdowns(comparison, grouping):
            yield _text(breakdown.sentence) + _chart(charts.by_group(comparison, breakdown))
    if (found := overlap(comparison))[0]:
        yield _text("The share of a user's list that two models have in common.")
        yield _chart(charts.overlap(*found))
    yield "<h2>Time</h2>" + _chart(charts.times(comparison))


def _method(comparison: Comparison) -> Iterator[str]:
    data, protocol = comparison.data, comparison.protocol
    yield "<h2>Protocol</h2>" + _text(
        "Every model saw the same folds, and learned from training ratings only. RMSE and MAE "
        "cover every held-out rating, clipped to the scale. Lists are drawn from every item seen "
        f"in training that the user did not rate there. {METHOD}"
    )
    sizes = "{users:,} users, {items:,} items, {ratings:,} {kind} ratings".format(**data)
    yield tables.facts_table(
        {
            "Data": sizes + ", on a scale of {:g} to {:g}".format(*data["scale"]),
            "Digest (SHA-256)": data["digest"],
            "Split": protocol.describe_split(),
            "Seed": protocol.seed,
            "Versions": ", ".join(f"{name} {one}" for name, one in comparison.versions.items()),
        }
    )
    yield "<h2>Settings</h2>" + tables.settings_table(comparison.scored)
    yield "<h2>Metrics</h2>"
    yield tables.facts_table({comparison.title(m): METRICS[m].about for m in comparison.metrics})
    yield "<h2>To reproduce it</h2>" + _text("With the data as a long CSV named ratings.csv:")
    yield f"<pre>{escape(command(comparison))}</pre>"


def _text(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _chart(figure: go.Figure) -> str:
    height, config = f"{figure.layout.height}px", {"displayModeBar": False}
    return figure.to_html(config, include_plotlyjs=False, full_html=False, default_height=height)
