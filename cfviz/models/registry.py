"""The models that can be named in a spec."""

from cfviz.models import (
    als,
    baselines,
    bayes,
    blend,
    bpr,
    ease,
    implicit_models,
    knn,
    nmf,
    slope_one,
    surprise_models,
    svd,
    timely,
)
from cfviz.models.base import Model

MODELS: dict[str, type[Model]] = {
    model.name: model
    for model in (
        knn.UserKNN,
        knn.ItemKNN,
        svd.SVD,
        svd.SVDpp,
        nmf.NMF,
        als.ALS,
        bpr.BPR,
        ease.EASE,
        bayes.Bayes,
        blend.Blend,
        slope_one.SlopeOne,
        baselines.Popular,
        timely.Trending,
        timely.Again,
        baselines.Bias,
        baselines.Mean,
        baselines.Random,
        implicit_models.ImplicitALS,
        implicit_models.ImplicitBPR,
        surprise_models.SurpriseSVD,
        surprise_models.SurpriseSVDpp,
        surprise_models.SurpriseNMF,
        surprise_models.SurpriseKNN,
        surprise_models.SurpriseSlopeOne,
        surprise_models.SurpriseCoClustering,
    )
}

SEVEN = ("user-knn", "item-knn", "svd", "svdpp", "nmf", "als", "bpr")
BASELINES = ("popular", "bias")


def register[ModelT: Model](model: type[ModelT]) -> type[ModelT]:
    """Make a model of your own known by its name. It can be used as a class decorator."""
    MODELS[model.name] = model
    return model
