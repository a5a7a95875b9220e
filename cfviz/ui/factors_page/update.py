"""One step of training, written out in numbers."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from cfviz.charts import theme
from cfviz.factorization import training, updates
from cfviz.factorization.corner import Corner
from cfviz.factorization.updates import Nudge
from cfviz.models import Spec
from cfviz.models.als import ALS
from cfviz.models.bpr import BPR
from cfviz.models.factors import FactorModel
from cfviz.models.nmf import NMF
from cfviz.models.svd import SVD
from cfviz.ratings import Ratings
from cfviz.ui import cache, link, pickers, progress
from cfviz.ui.text import md

_SHOWN = 2  # factors that are written out
_paused = cache.shared(training.paused)


def show(spec: Spec, ratings: Ratings) -> None:
    epochs = spec.build().settings_for(ratings).epochs
    with st.container(horizontal=True, key="control-row"):
        first_user, _ = Corner.of(ratings).first_cell(rated=True)
        user = pickers.pick("User", "user", ratings, "user", first_user, width=180)
        items = st.container(horizontal=True, width="content")
        early = max(epochs // 5, 1)  # while the steps are still large
        epoch = link.number("After epoch", "epoch", early, 1, epochs, st.number_input, width=140)
    model = progress.training(_paused, spec, ratings, epoch)
    if isinstance(model, SVD):
        _descent(model, user, items)
    elif isinstance(model, NMF):
        _scaling(model, user)
    elif isinstance(model, ALS):
        _solve(model, user)
    elif isinstance(model, BPR):
        _triple(model, user, items)
    st.caption(_notes(model))


def _descent(model: SVD, user: int, choices: Any) -> None:
    train = model.train
    item = _pick_item(choices, "Rated item", "item", train, updates.history(train, user).items)
    step = updates.descent_step(model, user, item)
    st.markdown(
        f"One gradient step on this rating of **{step.rating:.4g}** moves the prediction from "
        f"**{step.before:z.3f}** to **{step.after:z.3f}**."
    )
    p = "p_u" if step.y is None else "(p_u + z_u)"
    parts = " + ".join(map(_n, [model.mean, *step.user_bias.before, *step.item_bias.before]))
    error = _lit(_n(step.error))
    lines = [
        rf"\hat r &= \mu + b_u + b_i + {p} \cdot q_i &&= {parts} + {_n(step.product)} "
        rf"&&= {step.before:z.4f}",
        rf"{_lit('e')} &= r - \hat r &&= {step.rating:.4g} - {_n(step.before)} "
        rf"&&= {_lit(f'{step.error:z.4f}')}",
    ]
    nudges = [
        ("b_u", "", step.user_bias),
        ("b_i", "", step.item_bias),
        ("p_{u@}", "q_{i@}", step.p),
        ("q_{i@}", "p_{u@}" if step.y is None else "(p_{u@} + z_{u@})", step.q),
        *([("y_{i@}", r"q_{i@} / \sqrt n", step.y)] if step.y else []),
    ]
    _write("1. Predict, and measure the error", lines)
    lines = _nudge_lines(model, _lit("e"), error, nudges, 1 if step.y else _SHOWN)
    _write("2. Nudge each number that took part, by its share of the error", lines)


def _triple(model: BPR, user: int, choices: Any) -> None:
    liked, others = updates.triple_choices(model, user)
    i = _pick_item(choices, "Liked item, i", "item", model.train, liked)
    j = _pick_item(choices, "Other item, j", "other", model.train, others)
    step = updates.triple_step(model, user, i, j)
    st.markdown(
        "One step pushes the liked item above the other: the chance of the right order goes from "
        f"**{step.chance:.1%}** to **{step.chance_after:.1%}**."
    )
    pull = _lit(_n(step.pull))
    lines = [
        rf"x &= (b_i + p_u \cdot q_i) - (b_j + p_u \cdot q_j) "
        rf"&&= {_n(step.liked_score)} - {_n(step.other_score)} &&= {step.gap:z.4f}",
        rf"\sigma(x) &= 1 / (1 + e^{{-x}}) &&= 1 / (1 + e^{{{-step.gap:z.4f}}}) "
        rf"&&= {_n(step.chance)}",
        rf"{_lit('g')} &= 1 - \sigma(x) &&= 1 - {_n(step.chance)} &&= {pull}",
    ]
    nudges = [
        ("p_{u@}", "(q_{i@} - q_{j@})", step.p),
        ("q_{i@}", "p_{u@}", step.q_liked),
        ("q_{j@}", "(-p_{u@})", step.q_other),
        ("b_i", "", step.bias_liked),
        ("b_j", "(-1)", step.bias_other),
    ]
    _write("1. Put the gap between the two scores through the sigmoid", lines)
    lines = _nudge_lines(model, _lit("g"), pull, nudges, 1)
    _write("2. Nudge each number that took part, harder when the order is in doubt", lines)


def _scaling(model: NMF, user: int) -> None:
    step = updates.scaling_step(model, user)
    st.markdown(
        "Each of the user's factors is multiplied by a ratio, so none can turn negative. Their "
        f"RMSE goes from **{step.errors[0]:.3f}** to **{step.errors[1]:.3f}**."
    )
    table, formulas = st.columns(2)
    _items_table(table, model, step.items, step.q, {"r": step.ratings, "r̂": step.predictions})
    ratio = r"\frac{\sum_i q_{if} \, r_i}{\sum_i q_{if} \, \hat r_i + n \lambda p_{uf}}"
    lines = [
        rf"p_{{u{f + 1}}} &\leftarrow {_n(before)} \times \frac{{{_n(step.actual[f])}}}"
        rf"{{{_n(step.estimated[f])} + {_n(step.penalty[f])}}} = \mathbf{{{_n(step.after[f])}}}"
        for f, before in enumerate(step.before[:_SHOWN])
    ]
    with formulas:
        rule = rf"p_{{uf}} &\leftarrow p_{{uf}} \times {ratio}"
        _write(f"1. Set the {len(step.items):,} ratings against their predictions", [rule])
        _write("2. Scale each factor by that ratio", lines, spacing=1.2)


def _solve(model: ALS, user: int) -> None:
    step = updates.solve_step(model, user)
    st.markdown(
        "With the items held still, one linear system gives the user's best factors. Their share "
        f"of the loss goes from **{step.losses[0]:.3f}** to **{step.losses[1]:.3f}**."
    )
    table, formulas = st.columns(2)
    given = {"Count" if model.train.implicit else "Rating": step.values}
    _items_table(table, model, step.items, step.q, given | {"c": step.confidences})
    with formulas:
        sums = [
            r"A &= Q^\top Q + \textstyle\sum_i (c_i - 1) \, q_i q_i^\top + \lambda I",
            rf"&= {_matrix(step.a)}",
            rf"b^\top &= \textstyle\sum_i c_i q_i^\top = {_matrix(step.b[None])}",
        ]
        _write("1. Add up the user's items, each weighed by its confidence c", sums, spacing=0.4)
        _write("2. Solve", [rf"p_u^\top &= (A^{{-1}} b)^\top = {_lit(_matrix(step.after[None]))}"])


def _notes(model: FactorModel) -> str:
    settings, units = model.settings, model.units
    rate = getattr(settings, "learning_rate", None)
    notes = [f"The learning rate γ is {rate:g}."] if rate else []
    notes.append(f"The regularization λ is {settings.regularization:g}.")
    notes.append("Every factor follows the same rule.")
    if isinstance(model, ALS):
        stars = "5 × log₂(1 + count)" if model.train.implicit else "the rating's stars on 1 to 5"
        notes.append(f"c is {settings.confidence:g} × {stars}, and 1 for a blank.")
    elif model.name == "svdpp":
        notes.append("z is the sum of y over the user's n items, divided by √n. Each y moves.")
    if model.predicts_ratings and model.train.implicit:
        notes.append("The rating r is log₂(1 + count).")
    if units != (0, 1):
        notes.append(f"Training maps the scale {model.train.signal_scale} to 1 to 5.")
    return " ".join(notes)


def _pick_item(where: Any, label: str, name: str, ratings: Ratings, items: np.ndarray) -> int:
    """One of these items. The link may hold another, chosen on another tab or for another user."""
    linked, names = pickers.linked_index(name, ratings, "item", items[0]), ratings.names("item")
    item = linked if linked in items else int(items[0])

    def save(title: str) -> None:
        link.put(**{name: ratings.item_labels[names.get_loc(title)]})

    where.selectbox(label, names[items], width=270, **link.bound(f"step-{name}", names[item], save))
    return item


def _items_table(
    where: Any, model: FactorModel, items: np.ndarray, q: np.ndarray, columns: dict[str, Any]
) -> None:
    factors = {f"q{f}": values for f, values in enumerate(q.T[:_SHOWN], 1)}
    table = pd.DataFrame({"Item": model.train.names("item")[items], **columns, **factors})
    height = "content" if len(table) <= 7 else 283
    narrow = {"Item": st.column_config.TextColumn(width=150)}
    where.dataframe(
        table.round(4), hide_index=True, height=height, column_config=narrow, alt="The user's items"
    )


def _nudge_lines(
    model: SVD | BPR, symbol: str, size: str, nudges: Iterable[tuple[str, str, Nudge]], shown: int
) -> list[str]:
    """Each nudge's rule and numbers, for its first factors. An @ stands for the factor's number."""
    rate, penalty, lines = model.settings.learning_rate, model.settings.regularization, []
    for name, direction, nudge in nudges:
        for f in range(min(len(nudge.before), shown)):
            before, times = _n(nudge.before[f]), rf" \times {_n(nudge.direction[f])}"
            rule = rf"{name} &\leftarrow {name} + \gamma ({symbol} \, {direction} - \lambda {name})"
            lines.append(
                rf"{rule.replace('@', str(f + 1))} &&= {before} + {rate:g} ({size}"
                rf"{times if direction else ''} - {penalty:g} \times {before}) "
                rf"&&= \mathbf{{{nudge.after[f]:z.4f}}}"
            )
    return lines


def _write(heading: str, lines: list[str], spacing: float = 0) -> None:
    body = rf" \\[{spacing}em] ".join(lines)
    with st.container(key=f"update-step-{heading[0]}", gap=None):
        st.markdown(f"**{md(heading)}**")
        st.latex(rf"\begin{{alignedat}}{{3}} {body} \end{{alignedat}}")


def _n(value: float) -> str:
    """A number that can follow a sign."""
    text = f"{value:z.4f}"
    return f"({text})" if text.startswith("-") else text


def _lit(formula: str) -> str:
    return rf"\textcolor{{{theme.RED}}}{{{formula}}}"


def _matrix(values: np.ndarray) -> str:
    more_rows, more_columns = (size > _SHOWN for size in values.shape)
    rows = [
        " & ".join(f"{value:z.4f}" for value in row[:_SHOWN]) + r" & \cdots" * more_columns
        for row in values[:_SHOWN]
    ]
    body = r" \\ ".join(rows + [r"\vdots & \vdots & \ddots"] * more_rows)
    return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"
