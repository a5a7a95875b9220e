"""See how collaborative filtering works, and learn which recommender suits your data."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported when first used, so that reading a file does not wait for numba and SciPy.
_HOMES = {
    "CfvizError": "errors",
    "Ratings": "ratings",
    "Scale": "scale",
    "Similarity": "similarity",
    "Spec": "models",
    "compare": "evaluation.comparison",
    "fit": "models",
    "load_example": "io.examples",
    "read_ratings": "io.reading",
    "register": "models",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cfviz' has no attribute {name!r}")
    return getattr(import_module(f"cfviz.{_HOMES[name]}"), name)
