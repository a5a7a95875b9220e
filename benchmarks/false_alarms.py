"""How often the verdict takes a lucky random start for a real lead, and how often it sees one.

python -m benchmarks.false_alarms [--trials 200] [--split random] [SPEC ...]

Each trial simulates a new film club, and compares a model with itself from another random start,
and with the biases. The pair is judged alone, with no correction for other pairs to help it.
"""

import argparse
import sys

import numpy as np

import cfviz
from benchmarks.report import table
from cfviz.evaluation.significance import paired
from cfviz.io.simulate import film_club
from cfviz.models import Spec
from cfviz.models.first_release import upgraded

MOST_ALARMS = 0.07
USUAL = "svd", "nmf", "als", "bpr", "bayes"
SURPRISES = upgraded("svd"), upgraded("nmf")  # whose settings leave the most to luck


def restarted(spec: Spec) -> Spec:
    class Restarted(spec.model):
        name = f"restarted-{spec.model.name}"

        def __init__(self, settings=None, seed=0, seen="exclude"):
            super().__init__(settings, seed + 1_000_000, seen)

    return Spec(cfviz.register(Restarted), spec.settings)


def trial(spec: Spec, number: int, split: str) -> dict[str, bool]:
    club, twin = film_club(seed=number).ratings, restarted(spec)
    comparison = cfviz.compare(club, [spec, twin], split=split, seed=number)
    one, other, bias = comparison[spec], comparison[twin], comparison["bias"]
    tasks = ("ratings", "ranking") if spec.model.predicts_ratings else ("ranking",)
    found = {task: paired(one, other, task).real for task in tasks}
    return found | {"lead": paired(one, bias, tasks[0]).real}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specs", nargs="*", default=[*USUAL, *SURPRISES])
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--split", default="random")
    given, alarms = parser.parse_args(), []

    def row(text: str) -> list[str]:
        trials = [trial(Spec.parse(text), n, given.split) for n in range(given.trials)]
        shares = {name: np.mean([one[name] for one in trials]) for name in trials[0]}
        alarms.extend(share for name, share in shares.items() if name != "lead")
        names = "ratings", "ranking", "lead"
        return [f"`{text}`", *(f"{shares[n]:.1%}" if n in shares else "–" for n in names)]

    header = ["Model", "False alarms, RMSE", "False alarms, nDCG", "Told from the biases"]
    table(header, map(row, given.specs))
    if max(alarms) > MOST_ALARMS:
        sys.exit(f"A model was told from itself in more than {MOST_ALARMS:.0%} of the trials.")


if __name__ == "__main__":
    main()
