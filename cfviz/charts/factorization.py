"""A matrix beside the factors that rebuild it: learned ones, and those of linear algebra."""

import math
from dataclasses import replace

import numpy as np

from cfviz.charts import panels, svg, theme
from cfviz.charts.panels import Grid, Panel
from cfviz.factorization.classical import Decomposition
from cfviz.factorization.corner import FACTORS, Corner, Product


def product_chart(product: Product, user: int, item: int, height: int) -> str:
    """R, P, Qᵀ above their product, and the residuals, with one cell traced through them."""
    corner, limits = product.corner, product.limits
    users, items = corner.user_names, corner.item_names
    factors = [f"f{factor + 1}" for factor in product.factors]
    known = Panel("R", "known", product.targets, users, items, limits=limits, clickable=True)
    p = Panel("P", "users", product.p, users, factors, known.right)
    built = replace(known, symbol="R̂", title="predicted", values=product.scores, left=p.right)
    if not product.predicts_ratings:
        built = replace(built, title="scores", limits=None)
    q = Panel("Qᵀ", "items", product.q.T, factors, items, built.left, -len(factors) - 0.3)
    whole = [known, built]
    if (missed := product.residuals) is not None:
        reach = max(panels.spanning(missed)[1], (limits[1] - limits[0]) / 4)
        residuals = Panel("R − R̂", "residuals", missed, users, items, built.right)
        whole.append(replace(residuals, limits=(-reach, reach), clickable=True))
    grid, (row, column) = Grid([*whole, p, q], height), corner.place(user, item)
    frames = [grid.frame(panel, row, column) for panel in whole]
    frames += grid.frame(p, row, None), grid.frame(q, None, column)
    alt = "The known matrix, the user and item factors, their product and the residuals"
    return svg.picture([grid.draw(), grid.factor_names(p, q), *frames], height, alt)


def decomposition_chart(whole: Decomposition, corner: Corner, rank: int, height: int) -> str:
    """The filled matrix, the first ranks of U and V, their product, and the singular values."""
    users, items, shown = corner.user_names, corner.item_names, min(rank, FACTORS)
    ranks, scale = [str(one + 1) for one in range(shown)], corner.ratings.signal_scale
    limits, blank = (scale.low, scale.high), np.isnan(corner.signal())
    filled = Panel("R", "(filled)", whole.filled(corner), users, items, 0, 0, limits, blank)
    u = Panel("U", "", whole.u[corner.users, :shown], users, ranks, filled.right)
    rebuilt = whole.rebuilt(corner, rank)
    built = Panel("U Σ Vᵀ", f"at rank {rank}", rebuilt, users, items, u.right, limits=limits)
    v = Panel("Vᵀ", "", whole.v[corner.items, :shown].T, ranks, items, built.left, -shown - 0.3)
    grid = Grid([filled, u, built, v], height, share=0.72)
    parts = grid.draw(), grid.factor_names(u, v), _singular_values(whole.sigma, rank, height)
    alt = "The filled matrix, its decomposition at this rank, and its singular values"
    return svg.picture(parts, height, alt)


def _singular_values(sigma: np.ndarray, rank: int, height: int) -> str:
    """Bars, on a scale of powers if the first would dwarf the rest."""
    steep = len(sigma) > 10 and sigma[0] > 10 * sigma[1] > 1e-6 * sigma[0]
    if steep:
        sizes = np.log10(np.maximum(sigma, sigma[1] / 1000))
        low, high = float(sizes[-1] - 0.2), float(sizes[0])
        powers = range(math.floor(low), math.ceil(high))
        rungs = (power + math.log10(one) for power in powers for one in (1, 2, 5))
        levels = [level for level in rungs if low <= level <= high]
    else:
        sizes, low, high = sigma, 0.0, float(sigma[0])
        levels = svg.round_ticks(low, high)
    axes = svg.Axes((0.4, len(sigma) + 0.6), (low, high), 0.82 * svg.WIDTH, 24, height - 48)
    title = f"{svg.bold('Σ')} singular values"
    parts = [axes.ticks(title, levels, lambda level: f"{10**level if steep else level:,g}")]
    for place, (value, size) in enumerate(zip(sigma, sizes, strict=True), 1):
        x, y = axes.x(place - 0.4), axes.y(size)
        box = {"x": x, "y": y, "width": axes.x(place + 0.4) - x, "height": axes.bottom - y}
        color = theme.BLUE if place <= rank else theme.GRAY
        parts.append(
            svg.tag("rect", svg.tag("title", f"σ{place} = {value:.4g}"), fill=color, **box)
        )
        if len(sigma) <= 6:
            parts.append(svg.text(f"{value:.1f}", axes.x(place), y - 11, font_size=13))
    return "".join(parts)
