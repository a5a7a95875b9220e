"""A model's spec as a part of a link."""

from collections.abc import Callable
from typing import Any

from cfviz.errors import CfvizError
from cfviz.models import MODELS, Model, Spec
from cfviz.views.base import Parameter, View


class SpecOf(Parameter[Spec]):
    """The spec of a model that `allows`. The default is a spec, its text, or a function's."""

    def __init__(
        self,
        default: str | Spec | Callable[[Any], str | Spec] = "",
        allows: Callable[[type[Model]], object] = lambda model: True,
        **more: Any,
    ) -> None:
        self.allows = allows
        super().__init__(
            self._read, lambda v: Spec.parse(default(v) if callable(default) else default), **more
        )

    @property
    def titles(self) -> dict[str, str]:
        """Of the models that it allows, by name."""
        return {name: model.title for name, model in MODELS.items() if self.allows(model)}

    def _read(self, view: View, text: str) -> Spec:
        if not self.allows((spec := Spec.parse(text)).model):
            raise CfvizError(f"This page shows {', '.join(self.titles)}.")
        return spec
