"""The command, the script and the data that give a comparison's numbers again."""

import io
import shlex
import zipfile
from collections.abc import Sequence

import pandas as pd

from cfviz.evaluation import splits
from cfviz.evaluation.entrants import Entrant
from cfviz.evaluation.results import Comparison
from cfviz.io.export import csv_bytes, long_csv, titles_frame
from cfviz.models.settings import write
from cfviz.ratings import Ratings
from cfviz.report.tables import summary_csv
from cfviz.report.twins import twin_script

DATA_FILE = "ratings.csv"
TEST_FILE = "test.csv"
TITLES_FILE = "titles.csv"


def _reading(comparison: Comparison) -> dict[str, object]:
    """What the file does not say of itself."""
    explicit = comparison.data["kind"] == "explicit"
    return {"scale": tuple(comparison.data["scale"])} if explicit else {"kind": "implicit"}


def _choices(comparison: Comparison) -> dict[str, object]:
    protocol = comparison.protocol
    choices = {"split": protocol.split, "seed": protocol.seed} | protocol.changes
    if protocol.split == "fixed":
        del choices["split"]
        choices["test"] = TEST_FILE
    return choices


def _entrants(comparison: Comparison) -> dict[str, dict[str, str]]:
    """For "lists" and "predictions", the file of each name. A name may be no name for a file."""
    files: dict[str, dict[str, str]] = {}
    for number, one in enumerate((one for one in comparison.results if one.entered), 1):
        files.setdefault(one.entered, {})[one.spec] = f"{one.entered}-{number}.csv"
    return files


def _models(comparison: Comparison) -> list[str]:
    return [one.spec for one in comparison.results if not one.entered]


def command(comparison: Comparison) -> str:
    words = ["cfviz", "compare", DATA_FILE]
    words += ["--titles", TITLES_FILE] * ("genres" in comparison.data)
    for name, value in (_reading(comparison) | _choices(comparison)).items():
        text = ":".join(map(write, value)) if isinstance(value, tuple) else write(value)
        words += [f"--{name.replace('_', '-')}", text]
    for spec in _models(comparison):
        words += ["--model", spec]
    for kind, files in _entrants(comparison).items():
        words += [f"--{kind}={name}={file}" for name, file in files.items()]
    return shlex.join(words)


def script(comparison: Comparison) -> str:
    def named(values: dict[str, object]) -> str:
        return ", ".join(f"{name}={value!r}" for name, value in values.items())

    models = "".join(f"    {spec!r},\n" for spec in _models(comparison))
    imports = titles = ""
    if "genres" in comparison.data:
        imports = "\nfrom cfviz.io.reading import with_titles"
        titles = f"\nratings = with_titles(ratings, {TITLES_FILE!r})"
    return f'''"""Reproduces a comparison. Run it in the folder that holds {DATA_FILE}."""

import cfviz
from cfviz.evaluation.verdict import verdicts{imports}

ratings = cfviz.read_ratings({DATA_FILE!r}, {named(_reading(comparison))}){titles}
models = [
{models}]
comparison = cfviz.compare(ratings, models, {named(_choices(comparison) | _entrants(comparison))})

print(comparison.table().to_string())
for verdict in verdicts(comparison):
    print(verdict)
'''


def bundle(
    comparison: Comparison,
    ratings: Ratings,
    test: Ratings | None = None,
    entrants: Sequence[Entrant] = (),
) -> bytes:
    """A zip of the data that was compared, its folds or its test, the results, and the code."""
    files: dict[str, str | bytes] = {
        DATA_FILE: long_csv(ratings),
        "results.csv": summary_csv(comparison),
        "command.txt": command(comparison) + "\n",
        "reproduce.py": script(comparison),
    }
    if "genres" in comparison.data:  # which a model may learn from
        files[TITLES_FILE] = csv_bytes(titles_frame(ratings))
    if test is None:
        folds = splits.assign(ratings, comparison.protocol)
        files["folds.csv"] = csv_bytes(pd.DataFrame({"fold": folds}))
    else:
        files[TEST_FILE] = long_csv(test)
    for one in entrants:
        files[_entrants(comparison)[one.kind][one.name]] = csv_bytes(one.table)
    if twins := twin_script(comparison):
        files["without_cfviz.py"] = twins
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
