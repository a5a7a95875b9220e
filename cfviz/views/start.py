"""The start page: one cell of the five friends' matrix."""

from cfviz.io.examples import load_example
from cfviz.views.base import Link, View
from cfviz.views.parameters import Choice


class StartView(View):
    page = "start"
    example = "five-friends"
    model = "user-knn:k=2,similarity=pearson,beta=0"

    user = Choice[str](lambda view: load_example(view.example).user_labels, "Eve")
    item = Choice[str](lambda view: load_example(view.example).item_labels, "Item5")

    @property
    def worked_out(self) -> Link:
        """Not a WalkthroughView, which would make the first page wait for the models."""
        cell = {"user": self.user, "item": self.item}
        return Link.to("walkthrough", model=self.model, **cell, step="all").on(self.example)
