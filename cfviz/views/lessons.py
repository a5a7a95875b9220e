"""The list of lessons, which has nothing to choose."""

from cfviz.views.base import View


class LessonsView(View):
    page = "lessons"
