"""What one number in a lesson is about: its step's view, with that number's own changes."""

from collections.abc import Collection
from dataclasses import dataclass

from cfviz.errors import CfvizError
from cfviz.models import Spec
from cfviz.ratings import Ratings
from cfviz.views.base import DataView, Link, Parameters, view_of
from cfviz.views.parameters import Choice


@dataclass(frozen=True)
class Subject:
    ratings: Ratings
    link: Link
    changes: Parameters

    def text(self, name: str) -> str:
        """A parameter as it is given, or else as the step's page opens on it."""
        if given := self.link.changed(self.changes).parameters.get(name):
            return given[0]
        page = view_of(self.link.changed(self.changes), self.ratings)
        if (one := page.parameters().get(name)) and one.when(page):
            for text in one.texts(page, getattr(page, one.attribute)):
                return text
        raise CfvizError(f"It needs {name}, from the step or written as {name}=...")

    def one_of(self, name: str, known: Collection[str]) -> str:
        if (text := self.text(name)) not in known:
            raise CfvizError(f'{name} must be one of {", ".join(list(known)[:30])}, not "{text}".')
        return text

    @property
    def spec(self) -> Spec:
        spec = Spec.parse(self.text("model"))
        changed = self.changes.keys() & vars(spec.settings)
        return spec.replace(**{name: self.changes[name][0] for name in changed})

    def view[V: DataView](self, kind: type[V], **more: object) -> V:
        """The view of the page that shows such a number, on a tab where the changes count."""
        given = self.link.changed(self.changes).changed(Link.to("", **more).parameters).parameters
        if kind.page != self.link.page:
            given.pop("tab", None)
        view = kind(self.ratings, given=given)
        for refusal in view.refusals:
            raise CfvizError(refusal.replace(" was left out.", " does not fit."))
        known = kind.parameters()
        changed = [known[name] for name in self.changes if name in known]
        tab = known["tab"]
        others = (
            [view.changed(tab.to(t)) for t in tab.options(view)] if isinstance(tab, Choice) else []
        )
        return next((one for one in (view, *others) if all(map(one.has, changed))), view)
