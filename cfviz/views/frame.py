"""The part of a link that follows the visitor from page to page."""

from cfviz.views.base import View
from cfviz.views.parameters import Flag, Number, Text


class Frame(View):
    page = ""

    data = Text()
    present = Flag()
    lesson = Text()
    at = Number(0, 1, 10_000, when=lambda frame: frame.lesson, resets_with=[lesson])
    controls = Flag(when=lambda frame: frame.lesson, resets_with=[lesson, at])
    solution = Flag()  # a practice question's, worked out on a page

    @property
    def on_detour(self) -> bool:
        """Whether the pages show something else than the visitor's own views and data set."""
        return bool(self.lesson or self.solution)
