"""A matrix beside the factors that rebuild it: learned ones, and those of linear algebra."""

import numpy as np
import plotly.graph_objects as go

from cfviz.charts import panels, theme
from cfviz.charts.panels import Panel
from cfviz.factorization.classical import Decomposition
from cfviz.factorization.corner import FACTORS, Corner, Product


def product_chart(product: Product, user: int, item: int, height: int) -> go.Figure:
    """R, P, Qᵀ above their product, and the residuals, with one cell traced through them."""
    corner, limits = product.corner, product.limits
    users, items = corner.user_names, corner.item_names
    factors = [f"f{factor + 1}" for factor in product.factors]
    rates = product.predicts_ratings
    known = Panel("<b>R</b> known", product.targets, users, items, limits=limits)
    p = Panel("<b>P</b> users", product.p, users, factors, known.right)
    title = "<b>R̂</b> predicted" if rates else "<b>R̂</b> scores"
    built = Panel(title, product.scores, users, items, p.right, limits=limits if rates else None)
    q = Panel("<b>Qᵀ</b> items", product.q.T, factors, items, built.left, -len(factors) - 0.3)
    grids = [known, built]
    if product.residuals is not None:
        reach = max(panels.spanning(product.residuals)[1], (limits[1] - limits[0]) / 4)
        title = "<b>R − R̂</b> residuals"
        grids.append(Panel(title, product.residuals, users, items, built.right, 0, (-reach, reach)))
    row, column = corner.place(user, item)
    frames = [p.frame(row, None), q.frame(None, column), *(g.frame(row, column) for g in grids)]
    figure = panels.figure(
        [*grids, p, q],
        height,
        shapes=frames,
        annotations=_factor_labels(p, q, p.top),
        hovermode="closest",
        hoverdistance=30,
    )
    return figure.add_trace(panels.click_targets(grids))


def decomposition_chart(whole: Decomposition, corner: Corner, rank: int, height: int) -> go.Figure:
    """The filled matrix, the first ranks of U and V, their product, and the singular values."""
    users, items, shown = corner.user_names, corner.item_names, min(rank, FACTORS)
    ranks, scale = [str(one + 1) for one in range(shown)], corner.ratings.signal_scale
    limits, blank = (scale.low, scale.high), np.isnan(corner.signal())
    filled = Panel("<b>R</b> (filled)", whole.filled(corner), users, items, 0, 0, limits, blank)
    u = Panel("<b>U</b>", whole.u[corner.users, :shown], users, ranks, filled.right)
    rebuilt = whole.rebuilt(corner, rank)
    built = Panel(f"<b>U Σ Vᵀ</b> at rank {rank}", rebuilt, users, items, u.right, limits=limits)
    v = Panel("<b>Vᵀ</b>", whole.v[corner.items, :shown].T, ranks, items, built.left, -shown - 0.3)
    places = np.arange(1, len(whole.sigma) + 1)
    steep = len(places) > 10 and whole.sigma[0] > 10 * whole.sigma[1] > 1e-6 * whole.sigma[0]
    figure = panels.figure(
        [filled, u, built, v],
        height,
        share=0.72,
        annotations=_factor_labels(u, v, u.top),
        xaxis2={
            "domain": [0.82, 1],
            "anchor": "y2",
            "title": {"text": "<b>Σ</b> singular values", "standoff": 4},
            "dtick": 1 if len(places) <= 8 else 10,
            "automargin": True,
            "fixedrange": True,
        },
        yaxis2={"anchor": "x2", "type": "log" if steep else "linear", "fixedrange": True}
        | ({"dtick": "D2", "minorloglabels": "complete"} if steep else {}),
    )
    return figure.add_bar(
        x=places,
        y=whole.sigma,
        marker_color=np.where(places <= rank, theme.BLUE, theme.GRAY),
        texttemplate="%{y:.1f}" if len(places) <= 6 else None,
        textposition="outside",
        textangle=0,
        cliponaxis=False,
        hovertemplate="σ%{x} = %{y:.4~g}<extra></extra>",
        xaxis="x2",
        yaxis="y2",
    )


def _factor_labels(left: Panel, above: Panel, top: float) -> list[dict]:
    edge = above.left - 0.55
    return [
        *(
            panels.label(name, left.left + at, top - 0.5, yanchor="bottom")
            for at, name in enumerate(left.columns)
        ),
        *(
            panels.label(name, edge, above.top + at, xanchor="right")
            for at, name in enumerate(above.rows)
        ),
        panels.label(
            above.title,
            above.right - panels.GAP - 0.5,
            above.top + (len(above.rows) - 1) / 2,
            xanchor="left",
            xshift=4,
        ),
    ]
