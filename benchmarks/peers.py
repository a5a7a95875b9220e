"""cfviz beside Surprise, Cornac, implicit, irspack and myFM, on the same five folds, in one run.

python -m benchmarks.peers u.data:blocks ratings.csv [--only als ease commands]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean

import numpy as np

import cfviz
from benchmarks.peer_libraries import PEERS, Outcome, timed
from benchmarks.report import hardware, table
from cfviz import warm_up
from cfviz.evaluation.folds import Fold, Folds
from cfviz.evaluation.protocol import Protocol
from cfviz.evaluation.scoring import evaluate
from cfviz.models import SEVEN
from cfviz.ratings import Ratings

MODELS = (*SEVEN, "ease", "bayes")
SURPRISES_FIVE = """
import sys
from surprise import NMF, SVD, Dataset, KNNWithMeans, Reader, SVDpp
from surprise.model_selection import cross_validate

data = Dataset.load_from_file(sys.argv[1], Reader(sep=",", skip_lines=1, rating_scale=({}, {})))
by_item = KNNWithMeans(sim_options=dict(user_based=False))
for algorithm in KNNWithMeans(), by_item, SVD(), SVDpp(), NMF():
    cross_validate(algorithm, data, cv=5)
"""


def five_folds(ratings: Ratings, split: str) -> list[Fold]:
    splits = Folds(ratings, Protocol(split=split))
    return [splits[number] for number in range(5)]


def run_cfviz(ratings: Ratings, split: str, name: str) -> Outcome:
    """The median of three runs, each on new folds, so that no automatic setting is remembered."""

    def run() -> Outcome:
        folds, spec = five_folds(ratings, split), cfviz.Spec.parse(name)
        with ThreadPoolExecutor(os.cpu_count()) as cores:
            took, scores = timed(lambda: list(cores.map(lambda fold: evaluate(fold, spec), folds)))
        rmse, ndcg = (fmean(s.metrics.get(key, np.nan) for s in scores) for key in ("rmse", "ndcg"))
        return took._replace(rmse=rmse, ndcg=ndcg)

    return sorted(run() for _ in range(3))[1]


def model_rows(ratings: Ratings, split: str, names: list[str]) -> Iterator[list[str]]:
    folds = five_folds(ratings, split)
    for name in names:
        ours = run_cfviz(ratings, split, name)
        yield [f"`{name}`", "cfviz", *written(ours), ""]
        for peer, (run, has) in PEERS.items():
            if name in has:
                theirs = run(folds, name)
                yield ["", peer, *written(theirs), f"{theirs.seconds / ours.seconds:.1f}×"]


def written(outcome: Outcome) -> list[str]:
    accuracy = ("" if np.isnan(x) else f"{x:.4f}" for x in (outcome.rmse, outcome.ndcg))
    return [f"{outcome.seconds:.2f}", f"{outcome.cpu_seconds:.2f}", *accuracy]


def whole_commands(ratings: Ratings) -> str:
    """From start to exit, imports and reading included."""

    def seconds(*arguments: str) -> float:
        command = [sys.executable, *arguments]
        return timed(lambda: subprocess.run(command, capture_output=True, check=True))[0].seconds

    with tempfile.TemporaryDirectory() as folder:
        file = str(Path(folder, "ratings.csv"))
        ratings.to_frame()[["user", "item", "rating"]].to_csv(file, index=False)
        seven = "-m", "cfviz", "compare", file, *(f"--model={name}" for name in SEVEN)
        ours = np.median([seconds(*seven) for _ in range(3)])
        theirs = seconds("-c", SURPRISES_FIVE.format(ratings.scale.low, ratings.scale.high), file)
    return f"The seven take {ours:.1f} s, and Surprise's five {theirs / ours:.0f} times as long."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", metavar="FILE[:blocks]")
    parts = (*MODELS, "commands")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    given = parser.parse_args()
    print(hardware())
    warm_up.run_every_kernel()
    for file in given.files:
        ratings = cfviz.read_ratings(file.removesuffix(":blocks"))
        split = "blocks" if file.endswith(":blocks") else "random"
        print(f"\n{ratings}, split {split}\n")
        header = ["Model", "Library", "Seconds", "CPU seconds", "RMSE", "nDCG@10", "cfviz's speed"]
        table(header, model_rows(ratings, split, [name for name in MODELS if name in given.only]))
        if "commands" in given.only:
            print(f"\n{whole_commands(ratings)}")


if __name__ == "__main__":
    main()
