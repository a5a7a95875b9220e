"""`cfviz homework`."""

import argparse
from pathlib import Path
from typing import Any

from cfviz.errors import CfvizError


def add_homework(commands: Any) -> None:
    parser = commands.add_parser("homework", help="set a numbered variant for each student")
    parser.add_argument("--students", type=int, default=30, help="default: 30")
    parser.add_argument("--book", default="aggarwal", help="whose conventions; default: aggarwal")
    parser.add_argument(
        "--kind", action="append", help="a kind of question, such as similarity; default: all six"
    )
    parser.add_argument("--seed", type=int, help="the homework's number; default: a new one")
    parser.add_argument("--output", type=Path, required=True, metavar="FOLDER")
    parser.set_defaults(run=homework)


def homework(chosen: argparse.Namespace) -> None:
    from cfviz.teaching.homework import Homework, unguessable_seed
    from cfviz.teaching.practice import KINDS

    kinds = tuple(chosen.kind or KINDS)
    seed = unguessable_seed() if chosen.seed is None else chosen.seed
    files = Homework(chosen.students, chosen.book, kinds, seed).files()
    paths = {chosen.output / name: text for name, text in files.items()}
    for path, text in paths.items():
        if path.exists() and path.read_bytes() != text.encode():  # it may hold a teacher's edits
            raise CfvizError(f"{path} exists, and differs. Name another folder.")
    chosen.output.mkdir(parents=True, exist_ok=True)
    for path, text in paths.items():
        path.write_bytes(text.encode())
        print(path)
    print(f"For the same questions again: --seed {seed}")
