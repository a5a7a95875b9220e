"""What fake raters, new users and the long tail do to each model."""

from cfviz.evaluation.stress.experiment import require_ratings
from cfviz.ui import controls, data, layout, link
from cfviz.ui.stress_page import experiments, running
from cfviz.views.stress import StressView

TABS = {"shilling": "Shilling", "cold-start": "Cold start", "long-tail": "Long tail"}

view = link.read(StressView(data.current()))
with layout.title_row("Stress lab"):
    require_ratings(view.ratings)
    controls.tabs(StressView.tab, TABS)
    with layout.extra("models", width="content"):
        running.choose_models(view)
running.offer_larger_data(view.ratings)

if view.tab == "shilling":
    experiments.shilling(view)
elif view.tab == "cold-start":
    experiments.cold_start(view)
else:
    experiments.long_tail(view)
