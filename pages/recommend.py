from cfviz.errors import CfvizError
from cfviz.ui import controls, data, layout, link
from cfviz.ui.recommend_page import newcomer, one_user, rating_card, similar
from cfviz.views.recommend import RecommendView

TABS = {
    "lists": ("For one user", one_user.show),
    "try": ("Try it yourself", newcomer.show),
    "similar": ("Similar items", similar.show),
}

link.read(RecommendView(data.current()))
view = rating_card.with_latest_ratings()
row = layout.title_row("Recommend")
if not len(view.ratings):
    raise CfvizError("There are no ratings to recommend from yet. Add some on the Data page.")
with row:
    controls.tabs(RecommendView.tab, {key: title for key, (title, _) in TABS.items()})
TABS[view.tab][1](view)
