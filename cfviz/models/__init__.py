"""Recommenders, and the specs that name them."""

from cfviz.models.base import Explanation, Model, Prediction, Scores, Term, TopN
from cfviz.models.registry import BASELINES, MODELS, SEVEN, register
from cfviz.models.settings import Settings, setting
from cfviz.models.spec import Spec, fit
from cfviz.models.surprise_adapter import SurpriseModel

__all__ = [
    "BASELINES",
    "MODELS",
    "SEVEN",
    "Explanation",
    "Model",
    "Prediction",
    "Scores",
    "Settings",
    "Spec",
    "SurpriseModel",
    "Term",
    "TopN",
    "fit",
    "register",
    "setting",
]
