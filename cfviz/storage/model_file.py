"""A fitted model as a file of plain data, written once for all models. See docs/handing-over.md.

What a model learned is stored if it is all arrays and numbers. Any other model is fitted again
from the ratings in the file, which is all that a neighborhood model consists of anyway.
"""

import io
import json
import os
import sys
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from cfviz import __version__
from cfviz.errors import CfvizError
from cfviz.files import MODEL_SIGNATURE
from cfviz.models.base import Model
from cfviz.models.registry import MODELS
from cfviz.models.spec import Spec
from cfviz.ratings import Ratings
from cfviz.storage import stored_format

FORMAT = 1
_HEAD = "model.json"
# All else that a model holds, it has learned.
_DESCRIBED = "train", "settings", "given_settings", "seed", "seen", "allowed"
_WITNESSES = 5  # users whose lists are kept, to check the loaded model against


def load(source: str | os.PathLike[str] | bytes) -> Model:
    """The model in a file that `Model.save` or `cfviz fit` wrote. Loading runs no code from it."""
    if isinstance(source, bytes):
        return from_bytes(source)
    try:
        return from_bytes(Path(source).expanduser().read_bytes())
    except OSError as error:
        raise CfvizError(f'Cannot open "{source}": {error.strerror}.') from None


def to_bytes(model: Model) -> bytes:
    if "train" not in vars(model):
        raise CfvizError(f"{model.title} has not been fitted, so there is nothing to save.")
    if MODELS.get(model.name) is not type(model):
        raise CfvizError(f"Register {model.title} with cfviz.register, so that it can be loaded.")
    packer, buffer = _Packer(), io.BytesIO(MODEL_SIGNATURE)
    head = {"format": FORMAT, "cfviz": __version__, **packer.pack(model), "check": _check(model)}
    with zipfile.ZipFile(buffer, "a") as archive:
        for name, content in {_HEAD: json.dumps(head).encode(), **packer.files}.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    try:
        from_bytes(buffer.getvalue())
    except CfvizError as refusal:
        raise CfvizError(
            f"This {model.title} cannot be saved: it holds more than arrays and numbers, and a new "
            "fit gives other lists. Fit it on all of its ratings, with no fold-in, and save that."
        ) from refusal
    return buffer.getvalue()


def from_bytes(content: bytes) -> Model:
    if not content.startswith(MODEL_SIGNATURE):
        raise CfvizError("This is not a cfviz model file. Make one with cfviz fit or model.save.")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
                raise ValueError("A packed member could be of any size.")
            head = json.loads(archive.read(_HEAD))
            if head["format"] > FORMAT:
                raise CfvizError("A newer cfviz saved this model. Upgrade cfviz to load it.")
            model = _Unpacker(archive).unpack({"model": head["model"]})
        # Loosely, since another processor rounds its sums in another way.
        same = np.allclose(_check(model), head["check"], rtol=1e-3, atol=1e-6)
    except CfvizError:
        raise
    except Exception as error:  # the zip, JSON, NumPy and Parquet readers each have their own
        raise CfvizError("This model file is damaged or cut short. Save it again.") from error
    if not same:
        raise CfvizError(
            f"This model no longer gives the lists that it gave when cfviz {head['cfviz']} saved "
            "it. Fit it and save it again."
        )
    return model


def _check(model: Model) -> list[list[float]]:
    users = np.unique(np.linspace(0, model.train.n_users - 1, _WITNESSES).astype(int))
    return np.nan_to_num(model.top_n(users, 3).scores).tolist()


class _NotPlain(Exception):
    """A value that only code could rebuild."""


class _Packer:
    """Turns values into JSON that names files. Anything but a list or a scalar is {kind: body}."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self._ratings: dict[Ratings, str] = {}

    def pack(self, value: Any) -> Any:
        match value:
            case np.generic():
                return self.pack(value.item())
            case None | bool() | int() | float() | str():
                return value
            case list():
                return [self.pack(one) for one in value]
            case dict():
                return {"dict": [[self.pack(key), self.pack(one)] for key, one in value.items()]}
            case tuple() if type(value) is tuple:
                return {"tuple": self.pack(list(value))}
            case tuple() if type(value).__module__.startswith("cfviz."):
                kind = type(value)
                return {"record": [kind.__module__, kind.__qualname__, self.pack(list(value))]}
            case np.ndarray() if not value.dtype.hasobject:
                np.save(content := io.BytesIO(), value, allow_pickle=False)
                self.files[name := f"arrays/{len(self.files)}.npy"] = content.getvalue()
                return {"array": name}
            case csr_matrix():
                return {"sparse": self.pack([value.data, value.indices, value.indptr, value.shape])}
            case Ratings():
                return {"ratings": self._folder_of(value)}
            case Model() if MODELS.get(value.name) is type(value):
                return {"model": self._model(value)}
        raise _NotPlain

    def _folder_of(self, ratings: Ratings) -> str:
        if ratings not in self._ratings:
            folder = self._ratings[ratings] = f"ratings/{len(self._ratings)}/"
            self.files |= {folder + n: file for n, file in stored_format.encode(ratings).items()}
        return self._ratings[ratings]

    def _model(self, model: Model) -> dict[str, Any]:
        kind, train = type(model), self.pack(model.train)
        before, held = (dict(self.files), dict(self._ratings)), dict(vars(model))
        try:
            learned = {n: self.pack(v) for n, v in held.items() if n not in _DESCRIBED}
        except _NotPlain:
            learned, (self.files, self._ratings) = None, before
        return {
            "spec": str(Spec(kind, model.given_settings)),
            "resolved": Spec(kind, model.settings).resolved,
            "seed": model.seed,
            "seen": model.seen,
            "allowed": model.allowed and list(model.allowed),
            "train": train,
            "learned": learned,
        }


class _Unpacker:
    """The reverse of _Packer. It imports nothing, and builds only the kinds named here."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._ratings: dict[str, Ratings] = {}

    def unpack(self, packed: Any) -> Any:
        match packed:
            case list():
                return [self.unpack(one) for one in packed]
            case {"dict": pairs}:
                return dict(self.unpack(pairs))
            case {"tuple": values}:
                return tuple(self.unpack(values))
            case {"record": [module, name, values]} if module.startswith("cfviz."):
                return tuple.__new__(vars(sys.modules[module])[name], self.unpack(values))
            case {"array": name}:
                content = io.BytesIO(self._archive.read(name))
                return np.lib.format.read_array(content, allow_pickle=False)
            case {"sparse": parts}:
                *arrays, shape = self.unpack(parts)
                (matrix := csr_matrix(tuple(arrays), shape=shape)).check_format(full_check=True)
                return matrix
            case {"ratings": folder}:
                return self._ratings_in(folder)
            case {"model": fields}:
                return self._model(**fields)
            case dict():
                raise ValueError(f"There is no kind {list(packed)}.")
        return packed

    def _ratings_in(self, folder: str) -> Ratings:
        if folder not in self._ratings:
            names = [name for name in self._archive.namelist() if name.startswith(folder)]
            files = {name.removeprefix(folder): self._archive.read(name) for name in names}
            self._ratings[folder] = stored_format.decode(files)
        return self._ratings[folder]

    def _model(
        self, spec: str, resolved: str, seed: int, seen: Any, allowed: Any, train: Any, learned: Any
    ) -> Model:
        if (name := spec.partition(":")[0]) not in MODELS:
            raise CfvizError(
                f'This file holds the model "{name}". Import the module that registers it first.'
            )
        model = Spec.parse(resolved).build(seed, seen)
        if learned is None:
            model.fit(self.unpack(train))
        else:
            model.train = self.unpack(train)
            vars(model).update({name: self.unpack(value) for name, value in learned.items()})
        model.given_settings = Spec.parse(spec).settings
        return model.only(allowed)
