"""Which questions a class gets, and the files that hold them."""

import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from cfviz.errors import CfvizError
from cfviz.teaching.homework import moodle, paper
from cfviz.teaching.homework.variant import Variant
from cfviz.teaching.practice import KINDS, LAST_SEED, Exercise, make_question

MOST_STUDENTS = 500


def unguessable_seed() -> int:
    """A fixed default would hand the key to any student who opens the page."""
    return secrets.randbelow(LAST_SEED) + 1


@dataclass(frozen=True)
class Homework:
    """The same arguments give the same questions, and more students only add variants.

    >>> sorted(Homework(students=2, kinds=("baseline",)).files())[:3]
    ['key.html', 'key.tex', 'moodle.xml']
    """

    students: int = 30
    book: str = "aggarwal"
    kinds: tuple[str, ...] = tuple(KINDS)
    seed: int = field(default_factory=unguessable_seed)

    def __post_init__(self) -> None:
        if not 1 <= self.students <= MOST_STUDENTS:
            raise CfvizError(f"Homework is for 1 to {MOST_STUDENTS} students.")
        if not 0 <= self.seed <= LAST_SEED:
            raise CfvizError(f"The homework's number must be from 0 to {LAST_SEED}.")
        if not self.kinds:
            raise CfvizError("Choose at least one kind of question.")

    def variants(self) -> Iterator[Variant]:
        """No two share a question."""
        random, numbers, asked = np.random.RandomState(self.seed), count(1), set[Exercise]()
        while len(asked) < self.students * len(kinds := dict.fromkeys(self.kinds)):
            seed = random.randint(LAST_SEED)
            questions = tuple(make_question(seed, kind, self.book) for kind in kinds)
            if asked.isdisjoint(questions):
                asked.update(questions)
                yield Variant(next(numbers), seed, questions)

    def files(self, report: Callable[[float], None] = lambda share: None) -> dict[str, str]:
        """Each file's text, by its name. `report` is told the share done."""
        variants, solutions = [], []
        for variant in self.variants():
            variants.append(variant)
            solutions.append(paper.solutions(variant))
            report(variant.number / self.students)
        title = f"Homework {self.seed}"
        return {
            **paper.files("worksheets", "Homework", list(map(paper.worksheet, variants))),
            **paper.files("key", f"{title}: answer key", [paper.key(variants)]),
            **paper.files("solutions", f"{title}: solutions", solutions),
            "moodle.xml": moodle.quiz(title, variants),
        }
