"""Keep users' text as text where Streamlit would read it as Markdown."""

import re
import string

_MARKDOWN = {ord(sign): f"\\{sign}" for sign in string.punctuation}
# Emoji codes, arrows, dashes and addresses are found after unescaping, so they are broken up.
_FOUND_LATER = re.compile(
    r"(?<=:)(?=[\w+/-])|(?<=[-<>~])(?=[-=>])|(?<=www)(?=\.)|(?<=\w)(?=@\w)", re.IGNORECASE
)
_WORD_JOINER = "\u2060"


def md(text: object) -> str:
    r"""For Markdown, and so for captions, alerts, headings, labels, metrics and buttons.

    >>> print(md("M*A*S*H"))
    M\*A\*S\*H
    """
    return _FOUND_LATER.sub(_WORD_JOINER, " ".join(str(text).split())).translate(_MARKDOWN)


def bold(text: object) -> str:
    return f"**{md(text)}**"
