"""Bytes to UTF-8."""

import codecs
import io
import re
from itertools import islice

from cfviz.errors import CfvizError
from cfviz.io.reading.notes import quote

LATIN = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
OTHER_SCRIPTS = ["cp1251", "cp1253", "gb18030", "big5hkscs", "cp932", "cp949"]
JUDGED_LINES = 2000
_UNBROKEN = re.compile(rb"[\x80-\xff]{4}|^[\xc0-\xff]{2,}$")


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str | None]:
    """The text, and the encoding that it had. Plain ASCII has none to choose."""
    if encoding is None and data.isascii():
        return data, None
    encoding = encoding or _guess(data)
    try:
        return data.decode(encoding).encode().removeprefix(codecs.BOM_UTF8), encoding
    except LookupError:
        problem = f"There is no encoding {quote(encoding)}"
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        problem = f"The file holds no ratings in {quote(encoding)}: line {line} is not such text"
    raise CfvizError(f'{problem}. Choose an encoding such as cp1250, or save it as "CSV UTF-8".')


def _guess(data: bytes) -> str:
    import chardet  # a slow import

    lines = b"".join(
        islice((line for line in io.BytesIO(data) if not line.isascii()), JUDGED_LINES)
    )
    words = [word for word in dict.fromkeys(re.split(rb"[\0-/:-?]", lines)) if not word.isascii()]
    # Accents stand alone among plain letters. Given the choice, José would often become Cyrillic.
    foreign = sum(bool(_UNBROKEN.search(word)) for word in words) > len(words) / 4
    known = LATIN + OTHER_SCRIPTS * foreign
    found = chardet.detect(b",".join(words), include_encodings=known, compat_names=False)
    return found["encoding"] or "utf-8"
