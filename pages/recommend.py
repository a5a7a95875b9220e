from cfviz.errors import CfvizError
from cfviz.ui import data, layout, link
from cfviz.ui.recommend_page import newcomer, one_user, similar

TABS = {
    "lists": ("For one user", one_user.show),
    "try": ("Try it yourself", newcomer.show),
    "similar": ("Similar items", similar.show),
}

ratings = data.current()
layout.heading("Recommend")
if not len(ratings):
    raise CfvizError("There are no ratings to recommend from yet. Add some on the Data page.")

tab, container = link.tabs("tab", {key: title for key, (title, _) in TABS.items()})
with container:
    TABS[tab][1](ratings)
