"""What every tab shares: the choice of a factor model, and its settings."""

from collections.abc import Callable

import streamlit as st

from cfviz.factorization.presets import factor_models, preset, summary, written
from cfviz.models import Spec
from cfviz.ratings import Ratings
from cfviz.ui import forms, layout, link

DIALS = "factors", "regularization"  # in view while training is watched


def chart_height(usual: int) -> int:
    """Larger text leaves less of the screen to the picture."""
    return round(usual * 0.82) if layout.presenting() else usual


def saver(ratings: Ratings) -> Callable[[Spec], None]:
    return lambda spec: link.put(model=written(spec, ratings))


def choose_model(ratings: Ratings) -> Spec:
    titles = factor_models()
    spec = preset(forms.linked_spec("als" if ratings.implicit else "svd", titles), ratings)
    st.segmented_control(
        "Model",
        titles,
        format_func=titles.__getitem__,
        required=True,
        label_visibility="collapsed",
        **link.bound("model", spec.model.name, lambda name: link.put(model=name)),
    )
    with st.popover(summary(spec, ratings), icon=":material/tune:", size="medium"):
        st.caption(spec.model.about)
        beside = DIALS if link.get("tab") == "learning" else ()
        names = [name for name in spec.settings.describe() if name not in beside]
        with st.grid(2):
            forms.settings_form(spec, "settings", saver(ratings), names)
        st.button("Use the suggested settings", on_click=lambda: link.put(model=spec.model.name))
    return spec
