"""Similarity between users and between items."""

from cfviz.similarity.measures import MEASURES, Measure
from cfviz.similarity.similarity import Similarity

__all__ = ["MEASURES", "Measure", "Similarity"]
