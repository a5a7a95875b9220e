"""A model and its settings, written the same way in the command, in links and in Python."""

from dataclasses import dataclass, field
from typing import Any

from cfviz.errors import CfvizError
from cfviz.models.base import Model, OnEpoch
from cfviz.models.registry import MODELS
from cfviz.models.seen import Seen, usual_seen
from cfviz.models.settings import Settings, write
from cfviz.ratings import Ratings


@dataclass(frozen=True)
class Spec:
    """Two are equal when they mean the same, however they were written.

    >>> spec = Spec.parse("User-KNN: k=2, beta=auto")
    >>> str(spec), spec.label
    ('user-knn:k=2', 'User KNN (k=2)')
    >>> Spec.parse("surprise-nmf").resolved
    'surprise-nmf:factors=15,epochs=50,regularization=0.06'
    """

    model: type[Model]
    settings: Settings
    given: str = field(default="", compare=False)

    @classmethod
    def parse(cls, text: str | Spec) -> Spec:
        if isinstance(text, Spec):
            return text
        name, _, rest = text.partition(":")
        model = MODELS.get(name.strip()) or MODELS.get(name.strip().lower())
        if model is None:
            raise CfvizError(f'There is no model "{name}". Use one of {", ".join(MODELS)}.')
        changes = {}
        for part in filter(str.strip, rest.split(",")):
            key, equals, value = part.partition("=")
            key = key.strip().lower().replace("-", "_")
            if not equals:
                raise CfvizError(f'Write a setting as name=value, not "{part}".')
            if key in changes:
                raise CfvizError(f'"{text}" sets {key} twice.')
            changes[key] = value
        return cls(model, cls(model, model.settings_type()).replace(**changes).settings, text)

    def replace(self, /, **changes: Any) -> Spec:
        known = self.settings.describe()
        for name in changes:
            if name not in known:
                has = f"It has {', '.join(known)}." if known else "It has none."
                raise CfvizError(f'{self.model.name} has no setting "{name}". {has}')
        return Spec(self.model, self.model.settings_type(**(vars(self.settings) | changes)))

    @property
    def changes(self) -> dict[str, Any]:
        """The settings that differ from the defaults."""
        defaults = vars(self.model.settings_type())
        return {key: value for key, value in vars(self.settings).items() if value != defaults[key]}

    def __str__(self) -> str:
        return f"{self.model.name}:{_written(self.changes, ',')}".removesuffix(":")

    @property
    def resolved(self) -> str:
        """With every default filled in."""
        return f"{self.model.name}:{_written(vars(self.settings), ',')}".removesuffix(":")

    @property
    def label(self) -> str:
        return f"{self.model.title} ({_written(self.changes, ', ')})".removesuffix(" ()")

    def build(self, seed: int = 0, seen: Seen = "exclude") -> Model:
        return self.model(self.settings, seed, seen)


def fit(
    spec: str | Spec,
    ratings: Ratings,
    seed: int = 0,
    on_epoch: OnEpoch | None = None,
    *,
    seen: Seen | None = None,
) -> Model:
    """Train the model that a spec names.

    `seen` is "allow" if its lists may hold items that the user already had, or "exclude". By
    default they may on a log in which users often come back for an item.
    """
    return Spec.parse(spec).build(seed, seen or usual_seen(ratings)).fit(ratings, on_epoch)


def _written(values: dict[str, Any], separator: str) -> str:
    return separator.join(f"{name}={write(value)}" for name, value in values.items())
