"""Plain Surprise or implicit code, for the models that have a twin there."""

from pathlib import Path
from typing import Any, NamedTuple

from cfviz.errors import CfvizError
from cfviz.evaluation.results import Comparison, Result
from cfviz.models import Spec
from cfviz.models.factors import Units
from cfviz.models.surprise_adapter import SurpriseModel
from cfviz.models.surprise_models import SURPRISE_MEASURES
from cfviz.ratings import Ratings
from cfviz.scale import Scale

_TEMPLATES = Path(__file__).with_name("templates")

# By model: the class, and its name for each of our settings.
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


class _Twin(NamedTuple):
    library: str
    call: str  # an expression for the metric on one `fold`
    note: str = ""


def twin_script(comparison: Comparison) -> str | None:
    """A script that scores the twins on the same folds, or None if no model has one."""
    protocol = comparison.protocol
    if "events" in comparison.data or protocol.seen == "allow" or protocol.split == "fixed":
        return None  # the script takes one file, with one row for each pair
    found = {one: twins for one in comparison.scored if all(twins := _twins(one, comparison))}
    if not found:
        return None
    libraries = sorted({twins[0].library for twins in found.values()}, reverse=True)
    low, high = comparison.data["scale"]
    constants = {
        "LOW, HIGH": (low, high),
        "COUNTS": comparison.data["kind"] == "implicit",
        "RELEVANT_FROM": comparison.data["threshold"] or 0,
        "CUTOFF": comparison.protocol.cutoff,
    }
    parts = [
        _template("folds").replace("{by_time}", str(protocol.by_time)),
        "\n".join(f"{name} = {value!r}" for name, value in constants.items()),
        *map(_template, libraries),
        *(_scoring(result, twins) for result, twins in found.items()),
    ]
    return "\n\n".join(parts) + "\n"


def _template(name: str) -> str:
    return (_TEMPLATES / f"{name}.txt").read_text(encoding="utf-8")


def _scoring(result: Result, twins: list[Any]) -> str:
    """Tuning and automatic settings may differ between folds."""
    calls = [f"{twin.call} for fold in FOLDS" for twin in twins[:1]]
    if len({twin.call for twin in twins}) > 1:
        calls = [twin.call.replace("(fold,", f"({at},", 1) + "," for at, twin in enumerate(twins)]
    notes = "".join(f"# {note}\n" for note in dict.fromkeys(twin.note for twin in twins) if note)
    name = f"{result.spec} {twins[0].call.partition('(')[0].rpartition('_')[2]}"
    lines = "".join(f"    {call}\n" for call in calls)
    return f"{notes}scores = [\n{lines}]\nprint({name!r}, np.nanmean(scores))"


def _twins(result: Result, comparison: Comparison) -> list[Any]:
    try:
        return [_twin(Spec.parse(text), comparison) for text in result.resolved]
    except CfvizError:  # a saved comparison may name a model that is not registered now
        return [None]


def _twin(spec: Spec, comparison: Comparison) -> _Twin | None:
    name, settings = spec.model.name.removeprefix("surprise-"), dict(vars(spec.settings))
    seed, note = comparison.protocol.seed, ""
    if name in ("als", "bpr"):
        settings["iterations"] = settings.pop("epochs")
        call = _call(f"{name}_ndcg", "fold", **settings, random_state=seed)
        return _Twin("implicit", call)
    if comparison.data["kind"] == "implicit":
        return None
    if name in _SEEDED:
        kind, names = _SEEDED[name]
        arguments = {names[key]: value for key, value in settings.items()}
        both_sides = {"reg_qi": settings["regularization"]} if name == "nmf" else {}
        algorithm = _call(f"surprise.{kind}", **arguments, **both_sides, random_state=seed)
    elif name == "slope-one":
        algorithm = "surprise.SlopeOne()"
    elif name == "bias":
        options = {"reg_u": settings["user_penalty"], "reg_i": settings["item_penalty"]}
        algorithm = _call("surprise.BaselineOnly", bsl_options=options, verbose=False)
    elif name in ("user-knn", "item-knn", "knn") and settings.get("predictor") != "average":
        algorithm, note = _knn(name, settings)
    else:
        return None
    units = _units(spec, Scale(*comparison.data["scale"]))
    mapped = {} if units == Units() else units._asdict()
    return _Twin("surprise", _call("surprise_rmse", "fold", algorithm, **mapped), note)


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
        f"beta={settings.get('beta', 0):g}": settings.get("beta"),
        "negatives=true": settings.get("negatives"),
        "cfviz's fallback to the user's or item's mean": name != "knn",
    }
    lacking = ", ".join(what for what, applies in lacks.items() if applies)
    return algorithm, lacking and f"The nearest twin, with other numbers. Surprise lacks {lacking}."


def _units(spec: Spec, scale: Scale) -> Units:
    """What the model trains on."""
    model, ratings = spec.build(), Ratings.from_rows([], [], [], scale=scale)
    if isinstance(model, SurpriseModel):
        return model.choose_units(ratings)
    return Units.of(ratings) if spec.model.name in _SEEDED else Units()


def _call(function: str, *positional: str, **named: object) -> str:
    arguments = [*positional, *(f"{name}={value!r}" for name, value in named.items())]
    return f"{function}({', '.join(arguments)})"
