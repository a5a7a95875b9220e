"""What fake raters, new users and the long tail do to each model."""

from cfviz.evaluation.stress.experiment import require_ratings
from cfviz.ui import data, layout, link
from cfviz.ui.stress_page import experiments, running

TABS = {"shilling": "Shilling", "cold-start": "Cold start", "long-tail": "Long tail"}

layout.heading("Stress lab")
ratings = data.current()
require_ratings(ratings)
running.offer_larger_data(ratings)

tab, body = link.tabs("tab", TABS)
with body:
    if tab == "shilling":
        experiments.shilling(ratings)
    elif tab == "cold-start":
        experiments.cold_start(ratings)
    else:
        experiments.long_tail(ratings)
