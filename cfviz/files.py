"""The files that cfviz writes for its users."""

import os
import secrets
from pathlib import Path

from cfviz.errors import CfvizError

MODEL_SIGNATURE = b"\x89cfviz model\0"  # a model file's first bytes; a zip follows


def is_model_file(path: str) -> bool:
    """By its name or its first bytes. A pipe is never one, since a look would use those up."""
    file = Path(path).expanduser()
    if file.suffix.lower() == ".cfviz" or not file.is_file():
        return file.suffix.lower() == ".cfviz"
    with file.open("rb") as opened:
        return opened.read(len(MODEL_SIGNATURE)) == MODEL_SIGNATURE


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace a file in one step, so that a failure leaves the old one as it was."""
    target = Path(path).expanduser()
    partial = target.resolve().with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        if target.exists() and not target.is_file():  # such as /dev/stdout
            target.write_bytes(content)
            return
        partial.write_bytes(content)
        partial.replace(target.resolve())
    except OSError as error:
        raise CfvizError(f'Cannot write "{path}": {error.strerror}.') from None
    finally:
        if partial.exists():
            partial.unlink()
