"""A comparison as bytes: JSON and plain arrays, which any later release can read."""

import io
import json
import zipfile
from dataclasses import fields, replace
from typing import Any

import numpy as np

from cfviz.errors import CfvizError
from cfviz.evaluation.protocol import Protocol
from cfviz.evaluation.results import Comparison, Result
from cfviz.models.first_release import upgraded

FORMAT = 2
_ARRAY = "__array__"


def to_bytes(comparison: Comparison) -> bytes:
    arrays: dict[str, Any] = {}

    def encode(value: Any) -> object:
        if not isinstance(value, np.ndarray):
            return {one.name: getattr(value, one.name) for one in fields(value)}
        if value.ndim == 1:  # a number for each fold
            return {_ARRAY: value.tolist()}
        arrays[name := str(len(arrays))] = value
        return {_ARRAY: name}

    head = json.dumps({"format": FORMAT, **vars(comparison)}, default=encode).encode()
    buffer = io.BytesIO()
    np.savez(buffer, head=np.frombuffer(head, np.uint8), **arrays)
    return buffer.getvalue()


def from_bytes(content: bytes) -> Comparison:
    try:
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:

            def decode(value: dict[str, Any]) -> Any:
                if (inside := value.get(_ARRAY)) is None:
                    return value
                return arrays[inside] if isinstance(inside, str) else np.array(inside)

            head = json.loads(arrays["head"].tobytes(), object_hook=decode)
        if head["format"] <= FORMAT:
            results = [Result(**result) for result in head["results"]]
            if head["format"] == 1:
                results = [_under_todays_name(result) for result in results]
            return Comparison(Protocol(**head["protocol"]), head["data"], head["versions"], results)
    except ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile:
        raise CfvizError("This saved comparison is damaged. Run it again.") from None
    raise CfvizError("A newer cfviz saved this comparison. Upgrade cfviz to open it.")


def _under_todays_name(result: Result) -> Result:
    """Defaults have changed since format 1, so its specs spell out those of the time."""
    if (spec := upgraded(result.spec)) == result.spec:
        return result
    title, _, changes = result.label.partition(" (")
    return replace(
        result,
        spec=spec,
        label=f"{title} (0.1 defaults{f', {changes}' if changes else ')'}",
        resolved=[upgraded(text) for text in result.resolved],
        trials=[[one | {"spec": upgraded(one["spec"])} for one in fold] for fold in result.trials],
    )
