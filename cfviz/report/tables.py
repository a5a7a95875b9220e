"""A comparison's numbers, as CSV and as HTML tables."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape

import pandas as pd

from cfviz.charts.theme import model_color
from cfviz.evaluation.metrics import DECIDING, METRICS
from cfviz.evaluation.results import Comparison, Result
from cfviz.evaluation.significance import Lead
from cfviz.evaluation.verdict import names_a_winner
from cfviz.io.export import csv_bytes
from cfviz.numbers import fixed, places_for_scores

# Each view of the leaderboard is sorted by its first metric, then by the next that a model has.
VIEWS = {
    "main": ("Main", ("rmse", "mae", "ndcg", "precision", "recall")),
    "ranking": ("Ranking", ("ndcg", "precision", "recall", "map", "mrr", "hit_rate")),
    "beyond": (
        "Beyond accuracy",
        ("coverage", "novelty", "diversity", "serendipity", "long_tail", "gini"),
    ),
    "cost": (
        "Time and fallbacks",
        ("fit_seconds", "score_seconds", "tune_seconds", "fallback_share", "list_fallback_share"),
    ),
}

_TIE = '<td colspan="2">It scores the same</td>'

STYLE = """
.scores { overflow-x: auto; }
.scores table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
.scores :is(th, td) { padding: 0.2rem 0.45rem; text-align: right;
  border-bottom: 1px solid rgba(128, 134, 142, 0.35); }
.scores :is(th:first-child, .words) { text-align: left; }
.scores tbody th { font-weight: inherit; min-width: 8rem; }
.scores small { opacity: 0.8; font-size: 0.75em; font-weight: normal; }
.scores .best { font-weight: 700; background: rgba(31, 131, 201, 0.16); }
"""


def summary_csv(comparison: Comparison) -> bytes:
    """A row for each model: every metric's mean, its deviation between folds, and any error."""
    table, results = comparison.table().reset_index(), comparison.results
    spreads = {f"{name}_sd": [one.spread(name) for one in results] for name in comparison.metrics}
    errors = pd.Series([one.error for one in results], dtype="str")
    return csv_bytes(table.assign(**spreads, error=errors))


def folds_csv(comparison: Comparison) -> bytes:
    return csv_bytes(comparison.by_fold())


def views(comparison: Comparison) -> dict[str, str]:
    """The titles of the views that have a metric of this comparison, by name."""
    having = set(comparison.metrics)
    offered = {name: title for name, (title, some) in VIEWS.items() if having & set(some)}
    return offered or {"main": VIEWS["main"][0]}


def leaderboard(
    comparison: Comparison, view: str, last: tuple[str, Callable[[Result], str]] | None = None
) -> str:
    """Best first, where there is a best. `last` is a further column's title and cells, as HTML."""
    metrics = [name for name in VIEWS[view][1] if name in comparison.metrics]
    ranked = {m: comparison.ranked(m) for m in metrics if names_a_winner(comparison, m)}
    order = dict.fromkeys([*(one for some in ranked.values() for one in some), *comparison.scored])
    extras = [("Folds done", lambda one: str(len(one.resolved)))] * comparison.provisional
    extras += [last] if last else []
    rows = [
        [
            _model(one),
            *(_score(one, name, ranked.get(name, [one])) for name in metrics),
            *(f"<td>{cell(one)}</td>" for _, cell in extras),
        ]
        for one in order
    ]
    width = len(metrics) + len(extras) or 1
    rows += [
        [_model(one), f'<td class="words" colspan="{width}">{escape(one.error)}</td>']
        for one in comparison.results
        if one.error
    ]
    return _table(["Model", *map(comparison.title, metrics), *(name for name, _ in extras)], rows)


def _score(result: Result, metric: str, ranked: Sequence[Result]) -> str:
    if metric not in result.folds:
        return "<td>–</td>"
    style, spread = METRICS[metric].format, result.spread(metric)
    shown, best, worst = (f"{one.mean(metric):{style}}" for one in (result, ranked[0], ranked[-1]))
    margin = "" if math.isnan(spread) else f" <small>±{spread:{style}}</small>"
    marked = ' class="best"' if shown == best != worst else ""
    return f"<td{marked}>{shown}{margin}</td>"


def leads_table(leads: Iterable[Lead], task: str) -> str:
    rows = []
    for lead in leads:
        places = places_for_scores(lead.better.mean(DECIDING[task]))
        size, low, high = (fixed(one, places) for one in (lead.size, lead.low, lead.high))
        rows.append(
            [
                _model(lead.worse),
                f"<td>{size}</td><td>{low} to {high}</td>" if lead.size else _TIE,
                f"<td>{'&lt; 0.001' if lead.p < 0.001 else fixed(lead.p, 3)}</td>",
                f"<td>{'Yes' if lead.real else 'No'}</td>",
            ]
        )
    return _table(["Model", "Behind by", "95% interval", "p (Holm)", "More than noise"], rows)


def settings_table(results: Iterable[Result]) -> str:
    """What each model was fitted with, fold by fold where that differs."""
    rows = []
    for one in results:
        settings = [spec.partition(":")[2].replace(",", ", ") or "none" for spec in one.resolved]
        by_fold = [f"Fold {number}: {text}" for number, text in enumerate(settings, 1)]
        lines = by_fold if len(set(settings)) > 1 else settings[:1]
        rows.append([_model(one), f'<td class="words">{"<br>".join(map(escape, lines))}</td>'])
    return _table([], rows)


def facts_table(facts: Mapping[str, object]) -> str:
    cells = ((escape(name), escape(str(value))) for name, value in facts.items())
    return _table([], [[f'<th>{name}</th><td class="words">{value}</td>'] for name, value in cells])


def _model(result: Result) -> str:
    dot = f'<span style="color: {model_color(result.name)}" aria-hidden="true">●</span>'
    return f'<th scope="row">{dot} {escape(result.label)}</th>'


def _table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f'<th scope="col">{escape(title)}</th>' for title in titles)
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f'<div class="scores" tabindex="0">{table}</div>'
