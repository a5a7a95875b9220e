"""A view is a value: all that a page shows, read from its link and written back to it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any, ClassVar, Self, overload

from cfviz.errors import CfvizError
from cfviz.ratings import Ratings

Texts = tuple[str, ...]
Parameters = Mapping[str, Texts]
Change = tuple["Parameter[Any]", Any]  # made by Parameter.to


def as_text(value: object) -> str:
    return str(int(value) if isinstance(value, bool) else value)


@dataclass(frozen=True)
class Link:
    """A page and its parameters, as text."""

    page: str
    pairs: tuple[tuple[str, Texts], ...] = ()

    @classmethod
    def to(cls, page: str, **parameters: object) -> Link:
        """
        >>> Link.to("compare", model=["svd", "als"], folds=3).parameters
        {'model': ('svd', 'als'), 'folds': ('3',)}
        """
        lists = {n: v if isinstance(v, list | tuple) else [v] for n, v in parameters.items()}
        return cls(page, tuple((name, tuple(map(as_text, some))) for name, some in lists.items()))

    @property
    def parameters(self) -> dict[str, Texts]:
        return dict(self.pairs)

    def changed(self, changes: Parameters) -> Link:
        return Link(self.page, tuple({**self.parameters, **changes}.items()))

    def on(self, data: str) -> Link:
        """The same view of another data set than the current one."""
        return self.changed({"data": (data,)})


class Parameter[T]:
    """One part of a link. On a view it is the value; on the view's class, a handle to change it.

    `read(view, text)` raises ValueError to refuse a text, and `write(view, value)` undoes it.
    `default` is a value, or a function of the view. Unless `when(view)` holds, the value is the
    default and the link leaves it out. A change to one of `resets_with` clears it. With `pinned`
    the link spells out even the default. What is `fleeting`, such as a search or an open dialog,
    is forgotten on leaving the page. `name` is for a link's name that Python cannot have.
    """

    owner: type[View]

    def __init__(
        self,
        read: Callable[[Any, str], T],
        default: T | Callable[[Any], T],
        *,
        write: Callable[[Any, T], str] = lambda view, value: as_text(value),
        when: Callable[[Any], object] = lambda view: True,
        resets_with: Iterable[Parameter[Any]] = (),
        pinned: bool = False,
        fleeting: bool = False,
        name: str = "",
    ) -> None:
        self.read, self.write, self.when = read, write, when
        self._default, self.resets_with = default, tuple(resets_with)
        self.pinned, self.fleeting, self.name = pinned, fleeting, name

    def __set_name__(self, owner: type[View], attribute: str) -> None:
        self.owner, self.attribute, self.name = owner, attribute, self.name or attribute

    @overload
    def __get__(self, view: None, owner: type) -> Self: ...
    @overload
    def __get__(self, view: View, owner: type) -> T: ...
    def __get__(self, view: View | None, owner: type) -> Self | T:
        if view is None:
            return self
        texts = self.kept(view)
        value = self.value(view, texts) if texts else self.default(view)
        vars(view)[self.attribute] = value  # found there from now on
        return value

    def to(self, value: T | None) -> Change:
        """A change to this value, or with None back to the default."""
        return self, value

    def default(self, view: View) -> T:
        return self._default(view) if callable(self._default) else self._default

    def value(self, view: View, texts: Texts) -> T:
        return self.read(view, texts[-1])

    def texts(self, view: View, value: T) -> Texts:
        return (self.write(view, value),)

    def renamed(self, view: View, text: str, users: Mapping[str, str]) -> str:
        """A valid text, once the users have these new labels."""
        return text

    def kept(self, view: View) -> Texts:
        """The given texts that count."""
        given = view.given.get(self.name, ())
        return tuple(t for t in given if self.when(view) and self.refusal(view, t) is None)

    def refusal(self, view: View, text: str) -> str | None:
        try:
            self.read(view, text)
        except ValueError as error:
            why = f" {error}" if isinstance(error, CfvizError) else ""
            return f'{self.name} "{text[:80]}" was left out.{why}'
        return None


@dataclass(frozen=True, eq=False)
class View:
    """Subclass this in `views/<page>.py`, with a Parameter for each thing that the page shows."""

    page: ClassVar[str]
    given: Parameters = field(default_factory=dict, kw_only=True)

    @property
    def shows_data(self) -> bool:
        """Only then does the address name the current data set."""
        return False

    @classmethod
    def parameters(cls) -> dict[str, Parameter[Any]]:
        members = (one for kind in reversed(cls.__mro__) for one in vars(kind).values())
        return {one.name: one for one in members if isinstance(one, Parameter)}

    def reading(self, given: Parameters) -> Self:
        return replace(self, given=dict(given))

    def has(self, parameter: Parameter[Any]) -> bool:
        """Whether the link sets it, rather than leaving it to its default."""
        return bool(parameter.kept(self))

    def changed(self, *changes: Change) -> Self:
        """A copy with these changes, made in order."""
        view = self
        for parameter, value in changes:
            stale = [n for n, one in view.parameters().items() if parameter in one.resets_with]
            given = {n: t for n, t in view.given.items() if n not in (parameter.name, *stale)}
            if value is not None:
                given[parameter.name] = parameter.texts(view, value)
            view = view.reading(given)
        return view

    def with_users_renamed(self, users: Mapping[str, str]) -> Parameters:
        """The given parameters, for the same data with these new labels."""
        return dict(self.given) | {
            name: tuple(self.parameters()[name].renamed(self, text, users) for text in texts)
            for name, texts in self.chosen.items()
        }

    @property
    def chosen(self) -> Parameters:
        """The given parameters that are valid and that apply."""
        return {name: kept for name, one in self.parameters().items() if (kept := one.kept(self))}

    @property
    def link(self) -> Link:
        """What opens this view again."""
        pinned = {
            name: one.texts(self, getattr(self, one.attribute))
            for name, one in self.parameters().items()
            if one.pinned and one.when(self)
        }
        return Link(self.page, tuple({**self.chosen, **pinned}.items()))

    @property
    def refusals(self) -> list[str]:
        """What is wrong with the given texts that are not valid."""
        known = self.parameters()
        given = ((known[n], text) for n in self.given if n in known for text in self.given[n])
        return [why for one, text in given if (why := one.refusal(self, text))]


@dataclass(frozen=True, eq=False)
class DataView(View):
    """The view of a page that shows the current data set."""

    ratings: Ratings

    @property
    def shows_data(self) -> bool:
        return True


def view_of(link: Link, ratings: Ratings) -> View:
    """The view that a link opens on this data."""
    members = vars(import_module(f"cfviz.views.{link.page}")).values()
    kinds = (one for one in members if isinstance(one, type) and issubclass(one, View))
    kind = next(one for one in kinds if getattr(one, "page", None) == link.page)
    return (kind(ratings) if issubclass(kind, DataView) else kind()).reading(link.parameters)
