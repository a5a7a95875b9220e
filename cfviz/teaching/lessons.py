"""Lessons: TOML files of steps, each a few words and a view of one of the app's pages."""

import os
import re
import tomllib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from cfviz.errors import CfvizError
from cfviz.io.examples import DEFAULT_EXAMPLE
from cfviz.paths import APP_ROOT, BUNDLED_DATA
from cfviz.teaching.placeholders import placeholders_in
from cfviz.views.base import Link, as_text

FOLDER_VARIABLE = "CFVIZ_LESSONS"
_RESERVED = ("lesson", "at", "present", "solution")  # link parameters that are the visitor's to set


@dataclass(frozen=True)
class LessonStep:
    text: str  # Markdown, with placeholders
    link: Link

    @property
    def data(self) -> str:
        return self.link.parameters["data"][-1]


@dataclass(frozen=True)
class Lesson:
    key: str
    title: str
    about: str
    topic: str  # the heading that it is listed under
    steps: tuple[LessonStep, ...]

    def link(self, at: int) -> Link:
        """What opens a step, counted from 1."""
        return self.steps[at - 1].link.changed({"lesson": (self.key,), "at": (str(at),)})


def lesson_files() -> dict[str, Path]:
    """By key, which is a file's name less any leading number. A teacher's own come last."""
    folders = [BUNDLED_DATA / "lessons"]
    if own := os.environ.get(FOLDER_VARIABLE):
        folders.append(Path(own).expanduser())
    files = (file for folder in folders for file in sorted(folder.glob("*.toml")))
    return {re.sub(r"^\d+-", "", file.stem): file for file in files}


def all_lessons() -> tuple[list[Lesson], list[str]]:
    """The lessons that can be read, and what is wrong with the others."""
    lessons, problems = [], []
    if (own := os.environ.get(FOLDER_VARIABLE)) and not Path(own).expanduser().is_dir():
        problems.append(f"{FOLDER_VARIABLE} does not name a folder, so it adds no lessons.")
    for key in lesson_files():
        try:
            lessons.append(load_lesson(key))
        except CfvizError as problem:
            problems.append(str(problem))
    return lessons, problems


def load_lesson(key: str) -> Lesson:
    """Read afresh each time, so that a teacher sees an edit without a restart."""
    file = lesson_files().get(key)
    if file is None:
        raise CfvizError("There is no such lesson. The Lessons page lists them.")
    try:
        return _lesson(key, file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise CfvizError(f"The lesson {file.name} cannot be read: {error.strerror}.") from error
    except ValueError as error:
        raise CfvizError(f"The lesson {file.name} cannot be read. {error}") from error


@lru_cache(maxsize=100)
def _lesson(key: str, toml: str) -> Lesson:
    written = tomllib.loads(toml)
    title, tables = written.get("title"), written.get("steps")
    about, topic = written.get("about", ""), written.get("topic", "More lessons")
    if not (isinstance(title, str) and isinstance(about, str) and isinstance(topic, str)):
        raise CfvizError('It needs title = "...", and may have about = "..." and topic = "...".')
    if not (tables and isinstance(tables, list) and all(isinstance(t, dict) for t in tables)):
        raise CfvizError("It needs one [[steps]] table or more.")
    if unknown := written.keys() - {"title", "about", "topic", "steps"}:
        raise CfvizError(f'"{min(unknown)}" belongs in a [[steps]] table, if anywhere.')
    steps: list[LessonStep] = []
    for at, table in enumerate(tables, 1):
        try:
            steps.append(_step(dict(table), steps[-1] if steps else None))
        except CfvizError as error:
            raise CfvizError(f"Step {at}: {error}") from error
    return Lesson(key, title, about, topic, tuple(steps))


def _step(table: dict[str, Any], before: LessonStep | None) -> LessonStep:
    """A step that names a page keeps only the data of the one before; any other changes it."""
    text, page = table.pop("text", None), table.pop("page", None)
    if not isinstance(text, str):
        raise CfvizError('It needs text = "...".')
    placeholders_in(text)
    if page is None and before is not None:
        link = before.link
    else:
        pages = sorted(script.stem for script in (APP_ROOT / "pages").glob("*.py"))
        if page not in pages:
            raise CfvizError(f"Its page must be one of {', '.join(pages)}.")
        link = Link(page).on(before.data if before else DEFAULT_EXAMPLE)
    changes = {name: _values(name, value) for name, value in table.items()}
    return LessonStep(" ".join(text.split()), link.changed(changes))


def _values(name: str, given: object) -> tuple[str, ...]:
    values = given if isinstance(given, list) else [given]
    if name in _RESERVED:
        raise CfvizError(f"A step cannot set {name}.")
    if not values or not all(isinstance(value, str | int | float) for value in values):
        raise CfvizError(f"{name} must be text, a number or a list of them.")
    return tuple(map(as_text, values))
