"""Typed, validated settings, from which forms, specs, links and tuning spaces are derived."""

import math
from dataclasses import dataclass, field, fields
from typing import Any

from cfviz.errors import CfvizError

AUTO = "auto"  # how None, a value worked out from the data, is written
_SWITCH = {"true": True, "yes": True, "on": True, "1": True}
_SWITCH |= {"false": False, "no": False, "off": False, "0": False}


@dataclass(frozen=True)
class Setting:
    default: Any
    help: str
    type: type
    limits: tuple[float, float] = (0, math.inf)
    choices: tuple[str, ...] = ()
    tune: tuple[Any, ...] = ()  # where a search should look: a range, or some of the choices

    def parse(self, name: str, given: Any) -> Any:
        """The value that `given`, as text or as itself, stands for."""
        text = write(given).strip().lower()
        if self.default is None and text == AUTO:
            return None
        if self.type is bool and text in _SWITCH:
            return _SWITCH[text]
        if text in self.choices:
            return text
        if self.type in (int, float):
            try:
                number = float(text)
            except ValueError:
                number = math.nan
            low, high = self.limits
            if math.isfinite(number) and low <= number <= high and number == self.type(number):
                return self.type(number)
        raise CfvizError(f'{name} must be {self.allowed}, not "{write(given)}".')

    @property
    def allowed(self) -> str:
        auto = f", or {AUTO}" if self.default is None else ""
        if self.type is bool:
            return f"true or false{auto}"
        if self.choices:
            return f"one of {', '.join(self.choices)}{auto}"
        kind = "a whole number" if self.type is int else "a number"
        return f"{kind} from {write(self.limits[0])} to {write(self.limits[1])}{auto}"


def setting(
    default: Any,
    help: str,
    limits: tuple[float, float] = (0, math.inf),
    *,
    choices: tuple[str, ...] = (),
    tune: tuple[Any, ...] = (),
) -> Any:
    """Declare a field of Settings. Its type is its default's, or its range's if that is None.

    None is auto, which `Model.automatic` works out. Annotate the field with the type that it then
    has, since a fitted model's settings hold no None.
    """
    kind = type((choices or limits)[1] if default is None else default)
    described = Setting(default, help, kind, limits, choices, tune)
    return field(default=default, metadata={"setting": described})


def write(value: Any) -> str:
    """A value as it stands in a spec; floats lose no digit."""
    if value is None:
        return AUTO
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class Settings:
    """Subclass this, as a frozen dataclass whose fields are declared with `setting`."""

    def __post_init__(self) -> None:
        for name, described in self.describe().items():
            object.__setattr__(self, name, described.parse(name, getattr(self, name)))

    @classmethod
    def describe(cls) -> dict[str, Setting]:
        return {one.name: one.metadata["setting"] for one in fields(cls)}
