import re
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cfviz.io.examples import load_example
from cfviz.models.books import CONVENTIONS
from cfviz.ratings import Ratings
from cfviz.similarity import MEASURES, Similarity
from cfviz.similarity.pair import Pair
from cfviz.titles import shortened
from cfviz.walkthrough import Case, latex, printout, working
from tests.walkthrough.sheets import AWKWARD, matrix, text, tree

LABELS = [r"\input{x}", "50% #1 a_b^c~", "[李] Amélie", "x" * 60, "<|>"]
STAR_WARS = [
    "Star Wars: Episode IV - A New Hope (1977)",
    "Star Wars: Episode V - The Empire Strikes Back (1980)",
    "Star Wars: Episode VI - Return of the Jedi (1983)",
    "Star Wars: Episode I - The Phantom Menace (1999)",
]


def labeled(users, items):
    return matrix(load_example("one-gap").window(range(5), range(5)), users, items)


def compiled(folder, document):
    """What pdflatex says of it."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not on PATH.")
    (folder / "all.tex").write_text(document, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "all"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-1500:]
    return run.stdout


def test_long_titles_stay_on_the_page(tmp_path):
    films = [*STAR_WARS, "Star Wars: Episode II - Attack of the Clones (2002)"]
    case = Case.of(labeled(None, films), "item-knn:negatives=true", "U0", films[4])
    assert "Overfull" not in compiled(tmp_path, printout.solution_in_latex(case, "Films"))


def test_every_kind_of_working_compiles_with_labels_as_text(tmp_path):
    ratings = labeled(LABELS, AWKWARD)
    specs = [book.spec for book in CONVENTIONS.values()]
    specs += ["bias", "user-knn:beta=6,predictor=z-score", "item-knn:predictor=baseline"]
    cases = [Case.of(ratings, spec, LABELS[0], AWKWARD[4]) for spec in specs]
    clicks = load_example("clicks")
    cases.append(Case.of(clicks, "item-knn", clicks.user_labels[0], clicks.item_labels[0]))
    sheets = [working.matrix_of(case) + working.prediction(case) for case in cases]
    sheets += [working.similarity(Pair.of(Similarity(ratings, "user", m), 0, 2)) for m in MEASURES]
    table = Similarity(ratings, "user", "pearson").table(range(5), range(5))
    sheets.append(working.similarities(LABELS, table.similarity))
    body = "\n\n".join(map(latex.of, sheets))
    assert "(U+" not in body.replace("(U+674E)", "")  # so every symbol has its command
    whole = printout.solution_in_latex(cases[0], "R&D", ["100% sure"])
    assert "Output written" in compiled(
        tmp_path, whole.replace(r"\end{document}", body + r"\end{document}")
    )


def test_the_latex_has_the_numbers_of_the_page_in_order():
    case = Case.of(load_example("harsh-rater"), "user-knn:k=2", "User3", "Item1")
    html = working.similarity(case.pair(1))
    page = re.findall(r"\d+\.\d+", " ".join(tree(html).itertext()))
    assert re.findall(r"\d+\.\d+", latex.of(html)) == page
    assert r"\frac{4.8}{\sqrt{3} \times  \sqrt{8.72}} = 0.938" in latex.of(html)


@pytest.mark.parametrize("limit", [12, 16, 24])
def test_a_series_stays_distinct_by_what_tells_its_films_apart(limit):
    episodes = [re.search(r"\b[IV]+\b", short)[0] for short in shortened(STAR_WARS, limit)]
    assert episodes == ["IV", "V", "VI", "I"]


@given(st.lists(st.text("ab :", max_size=30), max_size=8), st.integers(6, 24))
def test_short_titles_fit_and_differ_wherever_the_titles_do(names, limit):
    short = shortened(names, limit)
    assert all(len(one) <= limit for one in short)
    assert len(set(short)) == len(set(names)) == len(set(zip(names, short, strict=True)))


def test_a_film_named_by_a_number_keeps_its_title():
    ratings = Ratings.from_rows(
        ["7", "7", "8", "8", "8"], ["Up", "Heat", "Up", "Heat", "1917"], [1, 5, 2, 4, 3]
    )
    said = text(working.prediction(Case.of(ratings, "item-knn", "7", "1917")))
    assert "How would User 7 rate 1917?" in said and "Item 1917" not in said
