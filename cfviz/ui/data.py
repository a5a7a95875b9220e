"""The data set that every page works on."""

from cfviz.io.examples import DEFAULT_EXAMPLE, EXAMPLES, load_example
from cfviz.ratings import Ratings
from cfviz.ui import link


def open_linked() -> None:
    link.put(data=link.parsed("data", link.one_of(EXAMPLES), DEFAULT_EXAMPLE))


def current_id() -> str:
    return link.get("data", DEFAULT_EXAMPLE)


def current() -> Ratings:
    return load_example(current_id())


def current_name() -> str:
    return EXAMPLES[current_id()].name


def sidebar() -> None:
    link.choice("Data set", "data", {key: example.name for key, example in EXAMPLES.items()})
