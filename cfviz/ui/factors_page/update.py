"""One step of training, written out in numbers."""

from collections.abc import Callable, Iterable
from html import escape
from typing import Any, cast

import numpy as np
import streamlit as st

from cfviz import cache
from cfviz.charts import theme
from cfviz.factorization import training, updates
from cfviz.factorization.updates import Nudge
from cfviz.models import FactorModel
from cfviz.models.als import ALS
from cfviz.models.bayes import Bayes, Belief
from cfviz.models.bpr import BPR
from cfviz.models.factors import Units
from cfviz.models.nmf import NMF
from cfviz.models.svd import SVD
from cfviz.numbers import trimmed
from cfviz.ui import controls, layout, link, pickers, progress
from cfviz.ui.factors_page import choosing
from cfviz.ui.text import md
from cfviz.views.factors import FactorsView
from cfviz.views.parameters import Label
from cfviz.words import counted

_SHOWN = 2  # factors that are written out
_MOST_ROWS = 100
_STOPS = r"\le 0 \text{, so }"
_paused = cache.shared(training.paused)


def show(view: FactorsView) -> None:
    trained = choosing.fitted(view)
    rule = cast(str, trained.update_rule)  # or the page would not offer this tab
    labels = "unlabeled" if layout.presenting() else "labeled"
    with st.container(key="control-row"), st.container(horizontal=True, key=labels):
        user = pickers.choose("User", FactorsView.user, width=180)
        items = st.container(horizontal=True, width="content")
        epoch = None if rule == "draw" else _pick_epoch(view, trained.settings.epochs)
    with progress.training(view.model) as report:
        model = trained
        if epoch:
            model = _paused(view.model, view.ratings, epoch, view.seed, report=report)
    rules: dict[str, Callable[[Any, int, Any], str]] = {
        "descent": _descent,
        "scaling": _scaling,
        "coordinate": _coordinate,
        "solve": _solve,
        "triple": _triple,
        "draw": _draw,
    }
    layout.footnote(_notes(model, rules[rule](model, user, items)))


def _pick_epoch(view: FactorsView, epochs: int) -> int:
    epoch = min(view.epoch or max(epochs // 5, 1), epochs)  # early, while the steps are large
    binding = controls.binding(FactorsView.epoch, epoch)
    layout.extra("epoch", width=140).number_input("After epoch", 1, epochs, **binding)
    return epoch


def _descent(model: SVD, user: int, choices: Any) -> str:
    rated = updates.history(model.train, user).items
    item = _pick_item(choices, "Rated item", FactorsView.item, model, rated)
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
    return "z is the sum of y over the user's n items, divided by √n. Each y moves." * bool(step.y)


def _triple(model: BPR, user: int, choices: Any) -> str:
    liked, others = updates.triple_choices(model, user)
    i = _pick_item(choices, "Liked item, i", FactorsView.item, model, liked)
    j = _pick_item(choices, "Other item, j", FactorsView.other, model, others)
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
    return ""


def _scaling(model: NMF, user: int, choices: Any) -> str:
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
    return ""


def _coordinate(model: NMF, user: int, choices: Any) -> str:
    step, pull, center = updates.coordinate_step(model, user), f"{model.pull:.4g}", _n(model.center)
    st.markdown(
        "Each of the user's factors in turn goes to its best value, but never below 0. Their share "
        f"of the loss goes from **{step.losses[0]:.3f}** to **{step.losses[1]:.3f}**."
    )
    table, formulas = st.columns([1, 1.6])
    _items_table(table, model, step.items, step.q, {"r": step.ratings, "r̂": step.predictions})
    move = r"\frac{\sum_i q_{if} (r_i - \hat r_i) + w (c - p_{uf})}{\sum_i q_{if}^2 + w}"
    lines = [
        rf"p_{{u{f + 1}}} &\leftarrow {_n(before)} + \frac{{{step.slopes[f]:z.4f} + {pull} "
        rf"({center} - {_n(before)})}}{{{_n(step.curves[f])} + {pull}}} "
        rf"{'=' if step.after[f] else _STOPS} \mathbf{{{_n(step.after[f])}}}"
        for f, before in enumerate(step.before[:_SHOWN])
    ]
    with formulas:
        rule = rf"p_{{uf}} &\leftarrow \max \Big(0,\ p_{{uf}} + {move} \Big)"
        _write(f"1. Add up the errors on the {len(step.items):,} ratings", [rule])
        _write("2. Move one factor, predict anew, and go on to the next", lines, spacing=1.2)
    return "The penalty pulls toward c = √(mean / factors), with the weight w = λ × a usual count."


def _solve(model: ALS, user: int, choices: Any) -> str:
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
    stars = "5 × log₂(1 + count)" if model.train.implicit else "the rating's stars on 1 to 5"
    return f"c is {model.settings.confidence:g} × {stars}, and 1 for a blank."


def _draw(model: Bayes, user: int, choices: Any) -> str:
    rated = updates.history(model.train, user)
    before, after = model.beliefs(rated)
    st.markdown(
        "Each number is drawn from a bell curve, which **narrows** with the user's "
        f"{counted(len(rated), 'rating')}. The model is the average of many draws."
    )
    table, formulas = st.columns(2)
    given = {"r": model.units.to_training(rated.signal), "w": model.precisions(rated.items)}
    _items_table(table, model, rated.items, model.item_factors[rated.items], given)

    def curve(belief: Belief, at: int) -> str:
        return rf"{belief.center[at]:z.3f} \pm {belief.covariance[at, at] ** 0.5:.3f}"

    names = ["b_u", *(f"p_{{u{f + 1}}}" for f in range(min(model.settings.factors, _SHOWN)))]
    lines = [
        rf"{name}: \quad && {curve(before, at)} & \ \longrightarrow\ {_lit(curve(after, at))}"
        for at, name in enumerate(names)
    ]
    sums = [
        r"\Sigma &= \big(\Sigma_0^{-1} + \textstyle\sum_i w_i \, x_i x_i^\top\big)^{-1}",
        r"m &= m_0 + \Sigma \textstyle\sum_i w_i \, x_i (r_i - \hat r_i)",
    ]
    with formulas:
        _write("1. Add the ratings to what was expected, each by its weight w", sums, spacing=0.4)
        _write("2. The center m moves, and the spread shrinks", lines)
    return (
        "x is 1 and then q, r̂ is predicted from m₀, and ± is one standard deviation. The ratings r "
        "are less their mean, over their standard deviation. This is for the trained items, and a "
        "user of usual noise."
    )


def _notes(model: FactorModel, of_rule: str) -> str:
    settings, units = model.settings, model.units
    rate = getattr(settings, "learning_rate", None)
    notes = [f"The learning rate γ is {rate:g}."] if rate else []
    if (penalty := getattr(settings, "regularization", None)) is not None:
        notes.append(f"The regularization λ is {penalty:g}.")
    notes += "Every factor follows the same rule.", of_rule
    if model.predicts_ratings and model.train.implicit:
        notes.append("The rating r is log₂(1 + count).")
    if units != (0, 1) and units == Units.stars(model.train.signal_scale):
        notes.append(f"Training maps the scale {model.train.signal_scale} to 1 to 5.")
    return " ".join(notes)


def _pick_item(
    where: Any, label: str, parameter: Label, model: FactorModel, items: np.ndarray
) -> int:
    """One of these items. The link may hold another, chosen on another tab or for another user."""
    names, linked = model.train.names("item"), link.view_with(parameter).has(parameter)
    item = link.value(parameter) if linked and link.value(parameter) in items else int(items[0])

    def save(title: str) -> None:
        link.change(parameter.to(names.get_loc(title)))

    binding = link.bound(f"step-{parameter.name}", names[item], save)
    where.selectbox(label, names[items], width=270, **binding)
    return item


def _items_table(
    where: Any, model: FactorModel, items: np.ndarray, q: np.ndarray, columns: dict[str, Any]
) -> None:
    factors = {f"q{f}": values for f, values in enumerate(q.T[:_SHOWN], 1)}
    names, numbers = model.train.names("item")[items], columns | factors
    rows = [
        f"<tr><th>{escape(name)}</th>"
        + "".join(f"<td>{trimmed(values[row], 4)}</td>" for values in numbers.values())
        for row, name in enumerate(names[:_MOST_ROWS])
    ]
    if len(names) > _MOST_ROWS:
        rows.append(f"<tr><th>and {len(names) - _MOST_ROWS:,} more")
    head = "".join(f"<th>{name}</th>" for name in ("Item", *numbers))
    table = f"<table><thead><tr>{head}<tbody>{''.join(rows)}</table>"
    where.html(f'<div class="rated-items" tabindex="0">{table}</div>')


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
