import re
import shutil
import subprocess
from html import unescape
from xml.etree.ElementTree import fromstring

import pytest

from cfviz.cli import main
from cfviz.errors import CfvizError
from cfviz.teaching.homework import Homework
from cfviz.teaching.practice import KINDS, make_question

HOMEWORK = Homework(students=2, book="stanford", seed=3)


@pytest.fixture(scope="module")
def files():
    return HOMEWORK.files()


@pytest.fixture(scope="module")
def variants():
    return list(HOMEWORK.variants())


def words(html):
    return unescape(re.sub("<style>.*?</style>|<[^>]*>", " ", html, flags=re.DOTALL))


def test_more_students_only_add_variants_and_none_is_alike():
    few, more = (list(Homework(n, kinds=("baseline",), seed=1).variants()) for n in (3, 12))
    assert more[:3] == few and [one.number for one in more] == list(range(1, 13))
    assert len({one.questions[0].ratings.digest for one in more}) == 12
    assert next(Homework(kinds=("baseline",), seed=2).variants()).seed not in [v.seed for v in more]


def test_the_key_opens_the_same_questions_on_practice(files, variants):
    for variant in variants:
        again = [make_question(variant.seed, kind, "stanford") for kind in KINDS]
        row = [variant.number, *(one.written_answer for one in again), variant.seed]
        assert " & ".join(map(str, row)) in files["key.tex"]


def test_the_worksheets_ask_everything_and_give_nothing_away(files, variants):
    sheets, solutions = words(files["worksheets.html"]), words(files["solutions.html"])
    assert not re.search(r"\d\.\d\d|Homework 3", sheets)
    for variant in variants:
        assert str(variant.seed) not in sheets
        for question in variant.questions:
            assert question.text in sheets
            assert re.search(rf"Answer:\s+{question.written_answer}", solutions)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="It needs pdflatex.")
@pytest.mark.parametrize("name", ["worksheets.tex", "key.tex", "solutions.tex"])
def test_the_latex_compiles_and_fits_the_page(files, tmp_path, name):
    (tmp_path / name).write_text(files[name], encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", name]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-800:]
    assert "Overfull" not in run.stdout


def moodle_marks(question, given):
    """As Moodle documents it: the first answer within its tolerance, where * fits any."""
    for answer in question.findall("answer"):
        text = answer.findtext("text")
        if text == "*" or abs(float(text) - given) <= float(answer.findtext("tolerance")):
            return answer.get("fraction"), words(answer.findtext("feedback/text"))
    return None


def test_the_quiz_has_moodles_documented_shape(files):
    assert files["moodle.xml"].startswith('<?xml version="1.0" encoding="UTF-8"?>\n<quiz>')
    questions = list(fromstring(files["moodle.xml"]))
    assert [one.get("type") for one in questions[:6]] == [
        *("category", "numerical", "numerical"),
        *("category", "multichoice", "multichoice"),
    ]
    for one in questions:
        assert one.tag == "question"
        if one.get("type") == "category":
            assert re.fullmatch(r"\$course\$/Homework 3/[^/]+", one.findtext("category/text"))
            continue
        assert one.findtext("name/text").startswith("Variant")
        assert one.find("questiontext").get("format") == "html"
        assert "<table" in one.findtext("questiontext/text")
        fractions = [answer.get("fraction") for answer in one.findall("answer")]
        assert fractions.count("100") == 1 and set(fractions) == {"0", "100"}
        assert (one.findtext("single") == "true") == (one.get("type") == "multichoice")


def test_the_quiz_marks_as_practice_does_and_names_the_slips(files, variants):
    in_quiz = [one for one in fromstring(files["moodle.xml"]) if one.get("type") != "category"]
    asked = [variant.questions[place] for place in range(len(KINDS)) for variant in variants]
    for written, question in zip(in_quiz, asked, strict=True):
        if question.choices:
            assert written.findtext("answer[@fraction='100']/text") == question.written_answer
            continue
        assert moodle_marks(written, float(question.written_answer))[0] == "100"
        assert moodle_marks(written, 99)[0] == "0"
        for slip in question.slips():
            fraction, feedback = moodle_marks(written, round(slip.answer, 2))
            assert fraction == "0" and slip.name in feedback


@pytest.mark.parametrize(
    ("given", "cause"),
    [({"students": 0}, "1 to 500"), ({"kinds": ()}, "at least one"), ({"book": "x"}, "aggarwal")],
)
def test_what_cannot_be_set_is_refused(given, cause):
    with pytest.raises(CfvizError, match=cause):
        Homework(**given).files()


def test_the_command_writes_the_files_and_spares_edited_ones(tmp_path, capsys):
    command = ["homework", "--students", "2", "--kind", "baseline", "--output", str(tmp_path)]
    assert main(command) == 0
    seed = int(capsys.readouterr().out.split()[-1])
    written = {path.name: path.read_text(encoding="utf-8") for path in tmp_path.iterdir()}
    assert written == Homework(2, kinds=("baseline",), seed=seed).files()
    (tmp_path / "key.tex").write_text("mine")
    assert main([*command, "--seed", str(seed)]) == 1
    assert "key.tex exists" in capsys.readouterr().err
    assert (tmp_path / "key.tex").read_text() == "mine"
