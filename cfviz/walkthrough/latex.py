"""The sheets' own HTML as LaTeX, so that the two cannot disagree. It needs only amsmath."""

import re
import unicodedata
from collections.abc import Callable
from xml.etree.ElementTree import Element, fromstring

_MATH = {
    "μ": r"\mu", "σ": r"\sigma", "β": r"\beta", "λ": r"\lambda", "Σ": r"\sum", "−": "-",
    "×": r"\times", "·": r"\cdot", "≈": r"\approx", "⋯": r"\cdots", "→": r"\rightarrow",
    "‖": r"\|", "²": "{}^{2}", "₂": "{}_{2}", "{": r"\{", "}": r"\}", "<": "<", ">": ">", "|": "|",
}  # fmt: skip
_TEXT = {
    **{sign: f"${code}$" for sign, code in _MATH.items()},
    **{sign: f"\\{sign}" for sign in "#$%&_"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # which would be read as part of a line break
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}", '"': r"\texttt{\char34}", "’": "'", "“": "``", "”": "''",
    "–": "--", "—": "---", "…": r"\dots{}",
}  # fmt: skip
_IN_EVERY_FONT = re.compile(
    "[ -~ßøØæÆœŒłŁ]|[A-Za-z][\u0300-\u0302\u0308]|[ANOano]\u0303|[Cc]\u0327"
)
_IN_FORMULA = re.compile(
    r"(?P<words> ?[A-Za-z]{2}[A-Za-z ]*)|(?P<plain>[\w\s.,:()+/=?])|.", re.ASCII
)
_LINE = 70  # letters, past which names are wrapped
_HEADINGS = {"h1": "section", "h2": "subsubsection", "h3": "subsubsection"}
_UNDRAWN = {"lane", "cut", "switch"}


def of(html: str) -> str:
    r"""
    >>> from cfviz.walkthrough import markup as m
    >>> print(of(m.equation(m.symbol("μ", m.label("R&B")), (m.fraction(9, 2), "4.5"))))
    \begin{align*}
    \mu _{\text{R\&B}} &= \frac{9}{2} = 4.5
    \end{align*}
    """
    written = re.sub(r"\n{3,}", "\n\n", _prose(fromstring(f"<div>{html}</div>")))
    return written.replace("\n\n\\begin{align*}", "\n\\begin{align*}").strip()  # or it leaves a gap


def document(body: str) -> str:
    """A whole file."""
    packages = "\\usepackage{amsmath}\n\\usepackage[margin=2cm]{geometry}\n"
    begin = f"\\documentclass{{article}}\n{packages}\\setlength{{\\parindent}}{{0pt}}\n"
    return f"{begin}\\begin{{document}}\n{body}\n\\end{{document}}\n"


def text(plain: str) -> str:
    r"""Any text as itself. pdfLaTeX writes a letter that it lacks by its number.

    >>> print(text("Amélie, 50% \\ 李"))
    Amélie, 50\% \textbackslash{} \ifdefined\Uchar 李\else{}(U+674E)\fi{}
    """
    letters = re.sub(r"[\s\x00-\x1f\x7f]+", " ", unicodedata.normalize("NFC", plain))
    return "".join(map(_letter, letters))


def _letter(letter: str) -> str:
    if letter in _TEXT:
        return _TEXT[letter]
    if _IN_EVERY_FONT.fullmatch(unicodedata.normalize("NFD", letter)):
        return letter
    return rf"\ifdefined\Uchar {letter}\else{{}}(U+{ord(letter):04X})\fi{{}}"


def _kinds(element: Element) -> set[str]:
    return set(element.get("class", "").split())


def _inside(
    element: Element, of_child: Callable[[Element], str], of_text: Callable[[str], str]
) -> str:
    children = (of_child(child) + of_text(child.tail or "") for child in element)
    return of_text(element.text or "") + "".join(children)


def _prose(element: Element) -> str:
    kinds = _kinds(element)
    if kinds & _UNDRAWN:
        return ""
    if "equation" in kinds:
        return _equation(element)
    if element.tag == "table":
        return _table(element)
    if element.tag == "var" or kinds & {"fraction", "root"}:
        return f"${_math(element)}$"
    inside = _inside(element, _prose, text)
    if heading := _HEADINGS.get(element.tag):
        return f"\n\n\\{heading}*{{{inside}}}\n"
    if element.tag == "b":
        return f"\\textbf{{{inside}}}"
    return f"\n\n{inside}\n\n" if element.tag in ("p", "li") else inside


def _table(table: Element) -> str:
    rows = [
        [_prose(cell) for cell in row if not _kinds(cell) & _UNDRAWN]
        for row in table.iter("tr")
        if not _kinds(row) & _UNDRAWN
    ]
    if len("".join(next(table.iter("tr")).itertext())) > _LINE:
        share = 0.78 / (len(rows[0]) - 1) - 0.025
        rows[0][1:] = [
            _wrapped(rf"\footnotesize\raggedleft {one}", share, "b") for one in rows[0][1:]
        ]
    head, *body = (" & ".join(row) + " \\\\\n" for row in rows)
    columns = "l|" + "r" * (max(map(len, rows)) - 1)
    return (
        f"\n\n\\begin{{tabular}}{{{columns}}}\n{head}\\hline\n{''.join(body)}\\end{{tabular}}\n\n"
    )


def _wrapped(prose: str, share: float, edge: str) -> str:
    return rf"\parbox[{edge}]{{{max(share, 0.03):.2f}\linewidth}}{{{prose}}}"


def _equation(equation: Element) -> str:
    left = _math(equation[0][0])
    lines = [f" &{_math(row[-2])} {_math(row[-1])}" for row in equation]
    is_long = len("".join(equation[0][0].itertext())) > _LINE / 3
    lines[:1] = [f"&{left}", lines[0]] if is_long else [left + lines[0]]
    return "\n\\begin{align*}\n" + " \\\\\n".join(lines) + "\n\\end{align*}\n"


def _math(element: Element) -> str:
    kinds = _kinds(element)
    if "label" in kinds:
        return f"\\text{{{text(''.join(element.itertext()))}}}"
    if "members" in kinds and len("".join(element.itertext())) > _LINE:
        return _wrapped(rf"\raggedright {_prose(element)}", 0.8, "t")
    if "fraction" in kinds:
        return "\\frac{{{}}}{{{}}}".format(*map(_math, element))
    if "root" in kinds:
        return f"\\sqrt{{{_math(element[0])}}}"
    inside = _inside(element, _math, lambda plain: _IN_FORMULA.sub(_token, plain))
    if element.tag == "sub":
        return f"_{{{inside if len(element) else element.text}}}"
    return f"\\hat{{{inside}}}" if "hat" in kinds else inside


def _token(found: re.Match[str]) -> str:
    if found["plain"]:
        return found[0]
    if code := _MATH.get(found[0]):
        return f"{code} " if code[-1].isalpha() else code
    return f"\\text{{{text(found[0])}}}"
