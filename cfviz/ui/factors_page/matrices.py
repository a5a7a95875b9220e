"""R ≈ P × Qᵀ, and one cell's score taken apart."""

import math
from html import escape

import streamlit as st

from cfviz.charts.factorization import product_chart
from cfviz.factorization.corner import Product, with_other_factors_summed
from cfviz.models import Explanation, FactorModel, Term
from cfviz.numbers import Figures, fixed
from cfviz.ui import clickable, forms, layout, link, pickers, waiting
from cfviz.ui.factors_page import choosing
from cfviz.ui.text import bold, md
from cfviz.views.factors import FactorsView
from cfviz.walkthrough.wording import spoken


def show(view: FactorsView) -> None:
    model, user, item, explanation = choosing.fitted(view), view.user, view.item, view.explanation
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(_sentence(model, explanation), width="stretch")
        with layout.extra("cell", width="content"), st.popover("Find a cell", size="medium"):
            pickers.choose("User", FactorsView.user)
            pickers.choose("Item", FactorsView.item)
    corner = view.corner.including(user, item)
    with waiting.spinner("Multiplying the factors", view.ratings):
        product = Product.of(model, corner, user, item)

    def choose(cell: str) -> None:
        row, column = corner.cell(int(cell))
        link.change(FactorsView.user.to(row), FactorsView.item.to(column))

    height = choosing.chart_height(335)
    clickable.picture(product_chart(product, user, item, height), "product", choose)
    terms = with_other_factors_summed(explanation.terms, product.factors)
    chips = [_chip(model, user, item, term) for term in terms]
    total = f'<span class="total"><b>{fixed(explanation.score, 2)}</b>{_result(explanation)}</span>'
    sign = "≈" if Figures(2).lost((term.value for term in terms), explanation.score) else "="
    st.html(f'<div class="term-sum">{"<i>+</i>".join(chips)}<i>{sign}</i>{total}</div>')
    chose = md(forms.worked_out(view.model, model.settings))
    layout.footnote(" ".join([*_notes(model, product, explanation), chose]))
    if len(terms) < len(explanation.terms):
        with layout.extra("terms"), st.expander(f"All {len(explanation.terms)} terms"):
            every = "".join(_chip(model, user, item, term) for term in explanation.terms)
            st.html(f'<div class="term-sum every">{every}</div>')


def _sentence(model: FactorModel, explanation: Explanation) -> str:
    train = model.train
    user = bold(spoken(train, "user", train.index("user", explanation.user)))
    item = bold(spoken(train, "item", train.index("item", explanation.item)))
    if explanation.prediction is None:
        result = f"scores {item} at **{fixed(explanation.score, 2)}** for {user}"
    else:
        result = f"predicts **{fixed(explanation.prediction, 2)}** for {user} and {item}"
    if explanation.interval:
        result += f", and is 80% sure of **{Figures.of(train).between(*explanation.interval)}**"
    else:
        result += ", by the sum below"
    return f"{md(model.title)} {result}. Click any cell."


def _chip(model: FactorModel, user: int, item: int, term: Term) -> str:
    value = f"<b>{fixed(term.value, 2)}</b>"
    if (factor := term.factor) is None:
        return f"<span>{value}{escape(term.label)}</span>"
    p, q = model.units.stretch * model.user_factors[user, factor], model.item_factors[item, factor]
    return f'<span class="factor">{value}f{factor + 1}: {fixed(p, 2)} × {fixed(q, 2)}</span>'


def _result(explanation: Explanation) -> str:
    if explanation.prediction is None:
        return "Score"
    clipped = explanation.prediction != explanation.score
    return f"Clipped to {explanation.prediction:g}" if clipped else "Prediction"


def _notes(model: FactorModel, product: Product, explanation: Explanation) -> list[str]:
    ratings, corner, factors = model.train, product.corner, model.item_factors.shape[1]
    notes = [md(explanation.fallback)] if explanation.fallback else []
    if not corner.whole:
        notes.append(f"A corner of {ratings.n_users:,} users × {ratings.n_items:,} items.")
    if len(product.factors) < factors:
        notes.append(f"P and Qᵀ show this cell's top {len(product.factors)} of {factors} factors.")
    if product.residuals is None:
        notes.append(f"R is 1 for a like. {md(model.title)} learns an order, so has no residuals.")
    elif not model.predicts_ratings:
        blank = (
            "" if math.isnan(model.blank_target) else f", and at {model.blank_target:g} elsewhere"
        )
        notes.append(f"{md(model.title)} aims at 1 where there is a like{blank}.")
    elif ratings.implicit:
        notes.append("R holds log₂(1 + count). Gray cells are blank, and take no part in training.")
    else:
        notes.append("Gray cells are unrated, and take no part in training.")
    return notes
