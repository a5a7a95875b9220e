"""The items most like a chosen one, by each model's own idea of alike."""

import streamlit as st

from cfviz.factorization.latent import well_known
from cfviz.models import MODELS, Model
from cfviz.models.factors import FactorModel
from cfviz.models.knn import KNN
from cfviz.ratings import Ratings
from cfviz.recommending.lists import times_listed
from cfviz.ui import layout, link, pickers, ranked, waiting
from cfviz.ui.ranked import Row
from cfviz.ui.recommend_page import lineup, one_user
from cfviz.ui.text import mention

_DEFAULT = {"explicit": ("item-knn", "svd", "als", "bpr"), "implicit": ("item-knn", "als", "bpr")}


def show(ratings: Ratings) -> None:
    titles = {name: model.title for name, model in MODELS.items() if model.relates_items}
    with st.container(horizontal=True, vertical_alignment="bottom", key="control-row"):
        item = pickers.pick("Item", "item", ratings, "item", ratings.popular_items[0])
        with layout.extra("by", width="content"):
            names = link.choices(
                "Models", "by", titles, _DEFAULT[ratings.kind], st.pills, selection_mode="multi",
                size="large",
            )  # fmt: skip
    specs = lineup.with_settings(ratings, names or _DEFAULT[ratings.kind])
    models, refusals = one_user.fit_all(specs, ratings)
    among = well_known(ratings)
    with waiting.spinner("Finding similar items", ratings):
        found = {key: model.similar_items(item, 10, among) for key, model in models.items()}
    shared = times_listed(items for items, _ in found.values())

    def fill(key: str) -> tuple[str, list[Row]]:
        return _measure(models[key]), [
            Row(ratings.names("item")[one], f"{value:.2f}", lists=shared[one], action=str(one))
            for one, value in zip(*found[key], strict=True)
        ]

    name = mention("item", ratings.names("item")[item])
    shading = " Each model has its own idea of alike, and shared items are shaded."
    st.markdown(f"What is most like {name}, from the ratings alone.{shading * (len(specs) > 1)}")
    ranked.show(
        one_user.cards(specs, refusals, fill),
        "similar",
        lambda chosen: link.put(item=ratings.item_labels[int(chosen)]),
    )
    if len(among) < len(ratings.popular_items):
        st.caption(f"Among the {len(among):,} items with enough ratings to tell.")


def _measure(model: Model) -> str:
    if isinstance(model, KNN):
        return model.list_similarity.measure.title
    return "Cosine of factors" if isinstance(model, FactorModel) else "Weight"
