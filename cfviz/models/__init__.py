"""Recommenders, and the specs that name them."""

from cfviz.models.answers import Explanation, Intervals, Prediction, Scores, Term, TopN
from cfviz.models.base import Model
from cfviz.models.factors import FactorModel
from cfviz.models.lineup import default_baselines, default_lineup
from cfviz.models.registry import BASELINES, MODELS, SEVEN, register
from cfviz.models.settings import Settings, setting
from cfviz.models.spec import Spec, fit
from cfviz.models.surprise_adapter import SurpriseModel

__all__ = [
    "BASELINES",
    "MODELS",
    "SEVEN",
    "Explanation",
    "FactorModel",
    "Intervals",
    "Model",
    "Prediction",
    "Scores",
    "Settings",
    "Spec",
    "SurpriseModel",
    "Term",
    "TopN",
    "default_baselines",
    "default_lineup",
    "fit",
    "register",
    "setting",
]
