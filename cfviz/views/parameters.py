"""The kinds of parameter that views are made of. Each takes Parameter's options as well.

Where a kind says "or a function", that is a function of the view, so it can depend on the data.

>>> from cfviz import load_example
>>> from cfviz.views.base import DataView
>>> class Example(DataView):
...     page = "example"
...     tab = Choice(("list", "chart"))
...     user = Label("user")
...     bins = Number(10, 2, 50, when=lambda view: view.tab == "chart")
>>> view = Example(load_example("five-friends"), given={"user": ("Bob",), "bins": ("20",)})
>>> view.user, view.bins, view.link.parameters
(1, 10, {'user': ('Bob',)})
>>> view.changed(Example.tab.to("chart"), Example.user.to(0)).link.parameters
{'tab': ('chart',), 'user': ('Alice',), 'bins': ('20',)}
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from cfviz.errors import CfvizError
from cfviz.ratings import Axis
from cfviz.views.base import DataView, Parameter, Texts, View, as_text


def _of(view: View, given: Any) -> Any:
    return given(view) if callable(given) else given


class Choice[T](Parameter[T]):
    """One of some options, or of a function's. The default is the first, unless one is given."""

    def __init__(
        self,
        options: Iterable[T] | Callable[[Any], Iterable[T]],
        default: T | Callable[[Any], T] | None = None,
        **more: Any,
    ) -> None:
        self._options = options
        super().__init__(self._read, self._first if default is None else default, **more)

    def options(self, view: View) -> list[T]:
        return list(_of(view, self._options))

    def _first(self, view: View) -> T:
        return self.options(view)[0]

    def _read(self, view: View, text: str) -> T:
        known = self.options(view)
        return known[[as_text(one) for one in known].index(text)]


class Flag(Choice[bool]):
    def __init__(self, default: bool | Callable[[Any], bool] = False, **more: Any) -> None:
        super().__init__((False, True), default, **more)


class Number[N: float](Parameter[N]):
    """A number between two limits, of the lower one's type. Each of the three may be a function."""

    def __init__(
        self,
        default: N | Callable[[Any], N],
        low: N | Callable[[Any], N],
        high: N | Callable[[Any], N],
        **more: Any,
    ) -> None:
        self._limits: tuple[Any, Any] = low, high
        super().__init__(self._read, default, **more)

    def limits(self, view: View) -> tuple[N, N]:
        return _of(view, self._limits[0]), _of(view, self._limits[1])

    def _read(self, view: View, text: str) -> N:
        low, high = self.limits(view)
        if not low <= (number := type(low)(text)) <= high:
            raise CfvizError(f"It must be from {low} to {high}.")
        return number


class Text(Parameter[str]):
    def __init__(self, **more: Any) -> None:
        super().__init__(lambda view, text: text, "", **more)


class Label(Parameter[int]):
    """A user or an item. The link holds its label, and the value is its index."""

    def __init__(
        self,
        axis: Axis | Callable[[Any], Axis],
        default: int | Callable[[Any], int] = 0,
        **more: Any,
    ) -> None:
        self._axis, self.follows_data = axis, callable(default)
        super().__init__(self._read, default, write=self._write, **more)

    def axis(self, view: View) -> Axis:
        return _of(view, self._axis)

    def renamed(self, view: View, text: str, users: Mapping[str, str]) -> str:
        return users.get(text, text) if self.axis(view) == "user" else text

    def _read(self, view: DataView, text: str) -> int:
        return view.ratings.index(self.axis(view), text)

    def _write(self, view: DataView, index: int) -> str:
        return view.ratings.labels(self.axis(view))[index]


class Many[T](Parameter[Sequence[T]]):
    """A repeated parameter, each read as `one` is. An emptied list is written as one blank."""

    def __init__(
        self,
        one: Parameter[T],
        default: Sequence[T] | Callable[[Any], Sequence[T]] = (),
        **more: Any,
    ) -> None:
        self.one = one
        super().__init__(lambda view, text: [one.read(view, text)] if text else [], default, **more)

    def value(self, view: View, texts: Texts) -> tuple[T, ...]:
        return tuple(one for text in dict.fromkeys(texts) for one in self.read(view, text))

    def renamed(self, view: View, text: str, users: Mapping[str, str]) -> str:
        return text and self.one.renamed(view, text, users)

    def texts(self, view: View, value: Sequence[T]) -> Texts:
        emptied = ("",) if not value and self.default(view) else ()
        return tuple(self.one.write(view, one) for one in value) or emptied
