"""A comparison's numbers, as CSV and as HTML tables."""

import math
from collections.abc import Iterable, Sequence
from html import escape

import pandas as pd

from cfviz.charts.theme import model_color
from cfviz.evaluation.metrics import METRICS
from cfviz.evaluation.results import Comparison, Result
from cfviz.evaluation.significance import Lead
from cfviz.io.export import csv_bytes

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

STYLE = """
.scores { overflow-x: auto; }
.scores table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
.scores :is(th, td) { padding: 0.2rem 0.45rem; text-align: right;
  border-bottom: 1px solid rgba(128, 134, 142, 0.35); }
.scores :is(th:first-child, .words) { text-align: left; }
.scores tbody th { font-weight: inherit; min-width: 8rem; }
.scores small { opacity: 0.7; font-size: 0.75em; font-weight: normal; }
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


def leaderboard(comparison: Comparison, view: str) -> str:
    metrics = [name for name in VIEWS[view][1] if name in comparison.metrics]
    ranked = {name: comparison.ranked(name) for name in metrics}
    order = dict.fromkeys([*(one for name in metrics for one in ranked[name]), *comparison.scored])
    rows = [[_model(one), *(_score(one, name, ranked[name]) for name in metrics)] for one in order]
    rows += [
        [_model(one), f'<td class="words" colspan="{len(metrics) or 1}">{escape(one.error)}</td>']
        for one in comparison.results
        if one.error
    ]
    return _table(["Model", *map(comparison.title, metrics)], rows)


def _score(result: Result, metric: str, ranked: Sequence[Result]) -> str:
    if metric not in result.folds:
        return "<td>–</td>"
    style, spread = METRICS[metric].format, result.spread(metric)
    shown, best, worst = (f"{one.mean(metric):{style}}" for one in (result, ranked[0], ranked[-1]))
    margin = "" if math.isnan(spread) else f" <small>±{spread:{style}}</small>"
    marked = ' class="best"' if shown == best != worst else ""
    return f"<td{marked}>{shown}{margin}</td>"


def leads_table(leads: Iterable[Lead]) -> str:
    rows = [
        [
            _model(lead.worse),
            f"<td>{lead.size:.4f}</td><td>{lead.low:z.4f} to {lead.high:.4f}</td>",
            f"<td>{'&lt; 0.001' if lead.p < 0.001 else f'{lead.p:.3f}'}</td>",
            f"<td>{'Yes' if lead.real else 'No'}</td>",
        ]
        for lead in leads
    ]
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


def facts_table(facts: dict[str, object]) -> str:
    cells = ((escape(name), escape(str(value))) for name, value in facts.items())
    return _table([], [[f'<th>{name}</th><td class="words">{value}</td>'] for name, value in cells])


def _model(result: Result) -> str:
    dot = f'<span style="color: {model_color(result.name)}" aria-hidden="true">●</span>'
    return f'<th scope="row">{dot} {escape(result.label)}</th>'


def _table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f'<th scope="col">{escape(title)}</th>' for title in titles)
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f'<div class="scores">{table}</div>'
