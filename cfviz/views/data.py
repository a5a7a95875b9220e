"""The Data page: the matrix, its overview, its reading, its downloads and its history."""

from cfviz.io.window import needs_window
from cfviz.ratings import Axis
from cfviz.views.base import DataView
from cfviz.views.parameters import Choice, Text


def _searchable(view: DataPageView) -> bool:
    return view.tab == "matrix" and needs_window(view.ratings)


class DataPageView(DataView):
    page = "data"

    tab = Choice(("matrix", "overview", "source", "save", "history"))
    find_user = Text(when=_searchable, fleeting=True, resets_with=[tab])
    find_item = Text(when=_searchable, fleeting=True, resets_with=[tab])

    @property
    def searches(self) -> dict[Axis, str]:
        return {"user": self.find_user, "item": self.find_item}


SEARCH: dict[Axis, Text] = {"user": DataPageView.find_user, "item": DataPageView.find_item}
