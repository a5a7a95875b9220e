"""The Practice page: one question, or homework made of many."""

from functools import cached_property

from cfviz import cache
from cfviz.ratings import Ratings
from cfviz.teaching.homework import MOST_STUDENTS
from cfviz.teaching.practice import KINDS, LAST_SEED, SOURCES, Exercise, is_small, make_question
from cfviz.views.base import DataView, Link
from cfviz.views.parameters import Choice, Flag, Many, Number

_BY_MEASURE = {"pearson": "aggarwal", "pearson-corated": "jannach"}


@cache.shared
def _question(seed: int, kind: str, book: str, ratings: Ratings | None) -> Exercise:
    return make_question(seed, kind, book, ratings)


def _asking(view: PracticeView) -> bool:
    return view.tab == "question"


class PracticeView(DataView):
    """
    >>> from cfviz import load_example
    >>> view = PracticeView(load_example("five-friends"), given={"kind": ("baseline",)})
    >>> view.shows_data, view.changed(PracticeView.own.to(True)).question.text
    (False, "What is the baseline estimate of Alice's rating of Item5?")
    """

    page = "practice"

    tab = Choice(("question", "homework"))
    kind = Choice(KINDS, when=_asking)
    measure = Choice(_BY_MEASURE)  # what links that were handed out name in place of a book
    book = Choice[str](SOURCES, lambda view: _BY_MEASURE[view.measure])
    own = Flag(when=lambda view: _asking(view) and is_small(view.ratings))
    seed = Number(1, 0, LAST_SEED, when=_asking)
    homework = Number(0, 0, LAST_SEED, when=lambda view: not _asking(view))
    students = Number(30, 1, MOST_STUDENTS, when=lambda view: not _asking(view))
    kinds = Many(Choice(KINDS), tuple(KINDS), when=lambda view: not _asking(view))

    @property
    def shows_data(self) -> bool:
        return self.own

    @cached_property
    def question(self) -> Exercise:
        return _question(self.seed, self.kind, self.book, self.ratings if self.own else None)

    @property
    def solution(self) -> Link:
        """The page that works the question out, as a detour."""
        question = self.question
        page, parameters = question.solution
        link = Link.to(page, **parameters, solution=True)
        return link.on(question.data) if question.data else link
