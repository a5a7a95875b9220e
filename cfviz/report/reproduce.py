"""The command, the script and the data that give a comparison's numbers again."""

import io
import shlex
import zipfile

import pandas as pd

from cfviz.evaluation import splits
from cfviz.evaluation.results import Comparison
from cfviz.io.export import csv_bytes, long_csv
from cfviz.models.settings import write
from cfviz.ratings import Ratings
from cfviz.report.tables import summary_csv
from cfviz.report.twins import twin_script

DATA_FILE = "ratings.csv"


def _reading(comparison: Comparison) -> dict[str, object]:
    """What the file does not say of itself."""
    explicit = comparison.data["kind"] == "explicit"
    return {"scale": tuple(comparison.data["scale"])} if explicit else {"kind": "implicit"}


def _choices(comparison: Comparison) -> dict[str, object]:
    protocol = comparison.protocol
    return {"split": protocol.split, "seed": protocol.seed} | protocol.changes


def command(comparison: Comparison) -> str:
    words = ["cfviz", "compare", DATA_FILE]
    for name, value in (_reading(comparison) | _choices(comparison)).items():
        text = ":".join(map(write, value)) if isinstance(value, tuple) else write(value)
        words += [f"--{name.replace('_', '-')}", text]
    for result in comparison.results:
        words += ["--model", result.spec]
    return shlex.join(words)


def script(comparison: Comparison) -> str:
    def named(values: dict[str, object]) -> str:
        return ", ".join(f"{name}={value!r}" for name, value in values.items())

    models = "".join(f"    {result.spec!r},\n" for result in comparison.results)
    return f'''"""Reproduces a comparison. Run it in the folder that holds {DATA_FILE}."""

import cfviz
from cfviz.evaluation.verdict import verdicts

ratings = cfviz.read_ratings({DATA_FILE!r}, {named(_reading(comparison))})
models = [
{models}]
comparison = cfviz.compare(ratings, models, {named(_choices(comparison))})

print(comparison.table().to_string())
for verdict in verdicts(comparison):
    print(verdict)
'''


def bundle(comparison: Comparison, ratings: Ratings) -> bytes:
    """A zip of the data that was compared, its folds, the results, and the code."""
    files: dict[str, str | bytes] = {
        DATA_FILE: long_csv(ratings),
        "folds.csv": csv_bytes(pd.DataFrame({"fold": splits.assign(ratings, comparison.protocol)})),
        "results.csv": summary_csv(comparison),
        "command.txt": command(comparison) + "\n",
        "reproduce.py": script(comparison),
    }
    if twins := twin_script(comparison):
        files["without_cfviz.py"] = twins
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
