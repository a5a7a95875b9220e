"""See how collaborative filtering works, and learn which recommender suits your data."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

# Imported when first used, so that reading a file does not wait for numba and SciPy.
_HOMES = {
    "CfvizError": "errors",
    "Ratings": "ratings",
    "Scale": "scale",
    "Similarity": "similarity",
    "Spec": "models",
    "compare": "evaluation.comparison",
    "fit": "models",
    "load": "storage.model_file",
    "load_example": "io.examples",
    "read_ratings": "io.reading",
    "register": "models",
}

if TYPE_CHECKING:
    from cfviz.errors import CfvizError as CfvizError
    from cfviz.evaluation.comparison import compare as compare
    from cfviz.io.examples import load_example as load_example
    from cfviz.io.reading import read_ratings as read_ratings
    from cfviz.models import Spec as Spec
    from cfviz.models import fit as fit
    from cfviz.models import register as register
    from cfviz.ratings import Ratings as Ratings
    from cfviz.scale import Scale as Scale
    from cfviz.similarity import Similarity as Similarity
    from cfviz.storage.model_file import load as load
else:  # out of a type checker's sight, or it would accept any name
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'cfviz' has no attribute {name!r}")
        return getattr(import_module(f"cfviz.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*_HOMES, "__version__"]
