"""R ≈ P × Qᵀ, and one cell's score taken apart."""

from html import escape

import pandas as pd
import streamlit as st

from cfviz.charts.factorization import product_chart
from cfviz.charts.terms import equals_sign
from cfviz.factorization.corner import Corner, Product, factor_of, with_other_factors_summed
from cfviz.models import Explanation, Spec, Term
from cfviz.models.factors import FactorModel
from cfviz.ratings import Ratings
from cfviz.ui import layout, link, pickers, progress, waiting
from cfviz.ui.factors_page.controls import chart_height
from cfviz.ui.text import md, mention


def show(spec: Spec, ratings: Ratings) -> None:
    model: FactorModel = progress.fitted(spec, ratings)
    corner = Corner.of(ratings)
    first_user, first_item = corner.first_cell(rated=False)
    top = st.container(horizontal=True, vertical_alignment="center")
    sentence = top.container()
    with top, layout.extra("cell", width="content"), st.popover("Find a cell", size="medium"):
        user = pickers.pick("User", "user", ratings, "user", first_user, in_popover=True)
        item = pickers.pick("Item", "item", ratings, "item", first_item, in_popover=True)
    corner = corner.including(user, item)
    with waiting.spinner("Multiplying the factors", ratings):
        product = Product.of(model, corner, user, item)
    explanation = model.explain(ratings.user_labels[user], ratings.item_labels[item])
    sentence.markdown(_sentence(model, explanation))

    def choose(cell: int) -> None:
        row, column = corner.cell(cell)
        link.put(user=ratings.user_labels[row], item=ratings.item_labels[column])

    alt = "The known matrix, the user and item factors, their product and the residuals"
    layout.chart(product_chart(product, user, item, chart_height(350)), "product", alt, choose)
    terms = with_other_factors_summed(explanation.terms, product.factors)
    chips = [_chip(model, user, item, term) for term in terms]
    total = f'<span class="total"><b>{explanation.score:z.2f}</b>{_result(explanation)}</span>'
    sign = equals_sign((term.value for term in terms), explanation.score)
    st.html(f'<div class="term-sum">{"<i>+</i>".join(chips)}<i>{sign}</i>{total}</div>')
    st.caption(" ".join(_notes(model, product, explanation)))
    if len(terms) < len(explanation.terms):
        with layout.extra("terms"), st.expander(f"All {len(explanation.terms)} terms"):
            table = pd.DataFrame(explanation.terms, columns=["Term", "Value", "source"])
            st.dataframe(table[["Term", "Value"]], hide_index=True, alt="Every term of the score")


def _sentence(model: FactorModel, explanation: Explanation) -> str:
    train = model.train
    user = mention("user", explanation.user)
    item = mention("item", train.name("item", explanation.item))
    if explanation.prediction is None:
        result = f"scores {item} at **{explanation.score:z.2f}** for {user}"
    else:
        result = f"predicts **{explanation.prediction:z.2f}** for {user} and {item}"
    return f"{model.title} {result}, by the sum below. Click any cell."


def _chip(model: FactorModel, user: int, item: int, term: Term) -> str:
    value = f"<b>{term.value:z.2f}</b>"
    if (factor := factor_of(term)) is None:
        return f"<span>{value}{escape(term.label)}</span>"
    p, q = model.units.stretch * model.user_factors[user, factor], model.item_factors[item, factor]
    return f'<span class="factor">{value}f{factor + 1}: {p:z.2f} × {q:z.2f}</span>'


def _result(explanation: Explanation) -> str:
    if explanation.prediction is None:
        return "Score"
    clipped = explanation.prediction != explanation.score
    return f"Clipped to {explanation.prediction:g}" if clipped else "Prediction"


def _notes(model: FactorModel, product: Product, explanation: Explanation) -> list[str]:
    ratings, corner, factors = model.train, product.corner, model.settings.factors
    notes = [md(explanation.fallback)] if explanation.fallback else []
    if not corner.whole:
        notes.append(f"A corner of {ratings.n_users:,} users × {ratings.n_items:,} items.")
    if len(product.factors) < factors:
        notes.append(f"P and Qᵀ show this cell's top {len(product.factors)} of {factors} factors.")
    if product.residuals is None:
        notes.append("R is 1 for a like. BPR learns an order, not values, so it has no residuals.")
    elif not model.predicts_ratings:
        notes.append(f"{model.title} aims at 1 where there is a rating, and at 0 elsewhere.")
    elif ratings.implicit:
        notes.append("R holds log₂(1 + count). Gray cells are blank, and take no part in training.")
    else:
        notes.append("Gray cells are unrated, and take no part in training.")
    return notes
