"""Each model's twin outside cfviz: as a line of plain code, and as one of Surprise's own."""

from typing import Any, NamedTuple

from cfviz.models.factors import Units, rescales
from cfviz.models.registry import MODELS
from cfviz.models.spec import Spec
from cfviz.models.surprise_adapter import SurpriseModel
from cfviz.models.surprise_models import SURPRISE_MEASURES
from cfviz.scale import Scale

# By model: Surprise's class, and its name for each of our settings.
_DESCENT = {"factors": "n_factors", "epochs": "n_epochs", "learning_rate": "lr_all"}
_DESCENT |= {"regularization": "reg_all", "init_sd": "init_std_dev"}
_SEEDED = {
    "svd": ("SVD", _DESCENT),
    "svdpp": ("SVDpp", _DESCENT),
    "nmf": ("NMF", {"factors": "n_factors", "epochs": "n_epochs", "regularization": "reg_pu"}),
    "co-clustering": (
        "CoClustering",
        {"user_clusters": "n_cltr_u", "item_clusters": "n_cltr_i", "epochs": "n_epochs"},
    ),
}
_KNN = {
    "weighted": "KNNBasic",
    "mean-centered": "KNNWithMeans",
    "z-score": "KNNWithZScore",
    "baseline": "KNNBaseline",
}


class Twin(NamedTuple):
    library: str  # the template in report/ that defines its function
    call: str  # an expression for the metric on one `fold`
    note: str = ""


def twin(fitted: Spec, scale: Scale, implicit: bool, seed: int) -> Twin | None:
    """Plain code for a spec whose settings have been worked out, if there is any."""
    name = fitted.model.name.removeprefix("surprise-").removeprefix("implicit-")
    settings = dict(vars(fitted.settings))
    if name in ("als", "bpr"):
        settings["iterations"] = settings.pop("epochs")
        return Twin("implicit", _call(f"{name}_ndcg", "fold", **settings, random_state=seed))
    if implicit:
        return None
    units, note = _units(fitted, scale), ""
    mapped = {} if units == Units() else units._asdict()
    if name in _SEEDED:
        kind, names = _SEEDED[name]
        if settings.get("solver") == "coordinate":
            numbers = {key: settings[key] for key in names}
            return Twin("numpy", _call("nmf_rmse", "fold", **numbers, seed=seed, **mapped))
        arguments = {theirs: settings[ours] for ours, theirs in names.items()}
        both_sides = {"reg_qi": settings["regularization"]} if name == "nmf" else {}
        algorithm = _call(f"surprise.{kind}", **arguments, **both_sides, random_state=seed)
    elif name == "slope-one" and issubclass(fitted.model, SurpriseModel):
        algorithm = "surprise.SlopeOne()"
    elif name == "bias" and settings.get("method") != "means":
        options = {"reg_u": settings["user_penalty"], "reg_i": settings["item_penalty"]}
        algorithm = _call("surprise.BaselineOnly", bsl_options=options, verbose=False)
    elif name in ("user-knn", "item-knn", "knn") and settings.get("predictor") != "average":
        algorithm, note = _knn(name, settings)
    else:
        return None
    return Twin("surprise", _call("surprise_rmse", "fold", algorithm, **mapped), note)


def surprise_check(spec: Spec) -> list[Spec]:
    """Surprise's nearest model and, where cfviz can give the very same numbers, the spec that does.

    >>> [str(one) for one in surprise_check(Spec.parse("nmf:factors=4"))]
    ['nmf:factors=4,epochs=50,regularization=0.06', 'surprise-nmf:factors=4']
    """
    name, settings = spec.model.name, vars(spec.settings)
    if axis := spec.model.neighbor_axis:
        measure = settings["similarity"]
        measure = measure if measure in SURPRISE_MEASURES else "pearson-corated"
        return [Spec.parse("surprise-knn").replace(k=settings["k"], axis=axis, similarity=measure)]
    if name not in _SEEDED or f"surprise-{name}" not in MODELS:
        return []
    theirs = Spec.parse(f"surprise-{name}")
    shared = {key: value for key, value in spec.changes.items() if key in _SEEDED[name][1]}
    if settings.get("solver") == "coordinate":  # its penalty is of another kind
        shared.pop("regularization", None)
    theirs = theirs.replace(**shared)
    return [Spec.parse(name).replace(**vars(theirs.settings)), theirs]


def _knn(name: str, settings: dict[str, Any]) -> tuple[str, str]:
    measure = settings["similarity"]
    options = {
        "name": SURPRISE_MEASURES.get(measure, "cosine" if "cosine" in measure else "pearson"),
        "user_based": settings.get("axis", name.removesuffix("-knn")) == "user",
        "min_support": settings.get("min_overlap", 1),
    }
    kind = _KNN[settings.get("predictor", "mean-centered")]
    algorithm = _call(f"surprise.{kind}", k=settings["k"], sim_options=options, verbose=False)
    lacks = {
        f"similarity={measure}": measure not in SURPRISE_MEASURES,
        f"beta={settings.get('beta') or 0:g}": settings.get("beta"),
        "negatives=true": settings.get("negatives"),
        "neighborhood=overall": settings.get("neighborhood") == "overall",
        "cfviz's fallback to the user's or item's mean": name != "knn",
    }
    lacking = ", ".join(what for what, applies in lacks.items() if applies)
    return algorithm, lacking and f"The nearest twin, with other numbers. Surprise lacks {lacking}."


def _units(spec: Spec, scale: Scale) -> Units:
    """What the model trains on."""
    if isinstance(model := spec.build(), SurpriseModel):
        return model.choose_units(scale)
    return (
        Units.of(scale, rescales(spec.settings, scale)) if spec.model.name in _SEEDED else Units()
    )


def _call(function: str, *positional: str, **named: object) -> str:
    arguments = [*positional, *(f"{name}={value!r}" for name, value in named.items())]
    return f"{function}({', '.join(arguments)})"
