"""Settings that suit the size of the data, and that give factors few enough to look at."""

from typing import Any

from cfviz.models import MODELS, Spec
from cfviz.models.factors import FactorModel
from cfviz.models.settings import write
from cfviz.ratings import Ratings

_TINY = 300  # ratings; about what anyone would type in
_LARGE = 50_000
_SUMMARY = {
    "k": "k = {}",
    "beta": "β = {}",
    "factors": "{} factor{}",
    "epochs": "{} epoch{}",
    "regularization": "λ = {}",
}


def factor_models() -> dict[str, str]:
    """The name and the title of each model whose factors can be shown."""
    return {name: one.title for name, one in MODELS.items() if issubclass(one, FactorModel)}


def preset(spec: str | Spec, ratings: Ratings) -> Spec:
    """The spec, with the settings that it does not name chosen for this data.

    >>> from cfviz.io.examples import load_example
    >>> print(preset("nmf:epochs=50", load_example("five-friends")).resolved)
    nmf:factors=2,epochs=50,regularization=0.06
    """
    spec = Spec.parse(spec)
    written = spec.given.partition(":")[2].lower().replace("-", "_").split(",")
    named = {part.partition("=")[0].strip() for part in written} | spec.changes.keys()
    chosen = _suggested(spec.model.name, len(ratings))
    return Spec.parse(spec.replace(**{k: v for k, v in chosen.items() if k not in named}).resolved)


def written(spec: Spec, ratings: Ratings) -> str:
    """The shortest text from which `preset` gives this spec back."""
    usual = vars(preset(spec.model.name, ratings).settings)
    own = [f"{k}={write(v)}" for k, v in vars(spec.settings).items() if v != usual[k]]
    return f"{spec.model.name}:{','.join(own)}".removesuffix(":")


def summary(spec: Spec, ratings: Ratings) -> str:
    """The settings that matter most, with every auto worked out."""
    settings = vars(spec.build().settings_for(ratings))
    values = {name: write(settings[name]) for name in _SUMMARY if name in settings}
    said = [_SUMMARY[name].format(v, "" if v == "1" else "s") for name, v in values.items()]
    return ", ".join(said) or "no settings"


def _suggested(model: str, size: int) -> dict[str, Any]:
    tiny = size < _TINY
    factors = {"factors": 2 if tiny else min(round(size ** (1 / 3) / 2.4), 32)}
    epochs = {"epochs": 200 if tiny else 100 if size < _LARGE else 50}
    descent = (
        {"learning_rate": 0.02, "regularization": 0.05}
        if tiny
        else {"learning_rate": 0.01, "regularization": 0.1, "init_sd": 0.05}
    )
    neighbors: dict[str, Any] = {"beta": 0} if tiny else {}  # no overlap nears the usual β
    return {
        "user-knn": neighbors,
        "item-knn": neighbors,
        "svd": factors | epochs | descent,
        "svdpp": factors | epochs | descent,
        "nmf": factors | epochs | ({} if tiny else {"regularization": 0.1}),
        "als": factors,
        "bpr": factors,
    }.get(model, {})
