"""`blend` beside its parts: on real logs against its targets, and on simulated shops of all kinds.

python -m benchmarks.logs [--retail online-retail.csv] [--movielens u.data] [--log FILE]...

It exits non-zero if `blend` misses a target, or is behind one of its parts by more than noise.
"""

import argparse
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from benchmarks.report import hardware, table
from cfviz import Ratings, compare, load_example, read_ratings
from cfviz.evaluation.significance import leads_with
from cfviz.io.shop import shop

PARTS = ("trending", "again", "ease")
SHOPS: dict[str, dict[str, Any]] = {
    "Simulated shop": {},
    "Simulated shop, taste alone": {"fashion": 0, "habit": 0},
    "Simulated shop, fashion alone": {"taste": 0, "habit": 0},
    "Simulated shop, habit alone": {"taste": 0, "fashion": 0, "habit": 3},
    "Simulated shop, no pattern": {"taste": 0, "fashion": 0, "habit": 0},
    "Simulated shop, 5,000 shoppers": {"shoppers": 5000},
}


class Case(NamedTuple):
    name: str
    ratings: Ratings
    protocol: dict[str, Any]
    target: float = 0


def cases(given: argparse.Namespace) -> Iterator[Case]:
    if given.retail:
        retail = read_ratings(given.retail)
        for seen, target in (("exclude", 0.12), ("allow", 0.32)):
            protocol = {"test_from": "2011-11-01", "seen": seen}
            yield Case("Online Retail from 2011-11-01", retail, protocol, target)
    if given.movielens:
        yield Case(
            "MovieLens 100K, blocks", read_ratings(given.movielens), {"split": "blocks"}, 0.42
        )
    for file in given.log:
        yield Case(file, read_ratings(file, kind="implicit"), {})
    yield Case("Simulated clicks", load_example("clicks"), {})
    for name, kind in SHOPS.items():
        for seen in ("exclude", "allow"):
            yield Case(name, shop(**kind, seed=given.seed), {"seen": seen})


def rows(given: argparse.Namespace, faults: list[str]) -> Iterator[list[str]]:
    for case in cases(given):
        found = compare(case.ratings, ["blend", *PARTS], **case.protocol)
        blend = found["blend"]
        ahead = [
            x.better.spec
            for x in leads_with(found, "ranking", blend)
            if x.real and x.worse is blend
        ]
        if behind := [name for name in PARTS if name in ahead]:
            faults.append(f"{case.name}: blend is clearly behind {', '.join(behind)}.")
        if not blend.mean("ndcg") >= case.target:
            faults.append(f"{case.name}: blend is below {case.target}.")
        scores = (f"{found[name].mean('ndcg'):.3f}" for name in ("popular", *PARTS, "blend"))
        yield [case.name, found.protocol.seen, *scores]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--retail", metavar="FILE")
    parser.add_argument("--movielens", metavar="FILE")
    parser.add_argument("--log", metavar="FILE", action="append", default=[], help="any with times")
    parser.add_argument("--seed", type=int, default=0, help="of the simulated shops")
    faults: list[str] = []
    print(hardware())
    names = [f"`{name}`" for name in ("popular", *PARTS, "blend")]
    table(["nDCG@10", "`--seen`", *names], rows(parser.parse_args(), faults))
    sys.exit("\n".join(faults) or None)
