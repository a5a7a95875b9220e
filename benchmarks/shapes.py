"""The command on simulated data of awkward shapes: time and peak memory, from start to exit.

python -m benchmarks.shapes [million dense sparse wide ten-million]
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.report import hardware, memory_of, table
from cfviz import warm_up
from cfviz.io.simulate import long_tailed
from cfviz.models import SEVEN

SHAPES = {
    "tiny": (5, 5, 15),
    "million": (6_000, 3_700, 1_000_000),
    "dense": (25_000, 100, 1_750_000),
    "sparse": (50_000, 3_500, 55_000),
    "wide": (10_000, 60_000, 100_000),
    "ten-million": (70_000, 10_000, 10_000_000),
}
FACTOR_MODELS = "svd", "svdpp", "nmf", "als", "bpr"


def measure(*arguments: str) -> str:
    start = time.perf_counter()
    command = [sys.executable, "-m", "cfviz", *arguments, "--json"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    with memory_of(process.pid) as memory:
        answer = json.loads(process.communicate()[0])
    failed = [f", {one['model']} failed" for one in answer.get("models", ()) if one["error"]]
    return f"{time.perf_counter() - start:.1f} s, {max(memory):.2f} GB{''.join(failed)}"


def row(name: str) -> list[str]:
    users, items, size = SHAPES[name]
    with tempfile.TemporaryDirectory() as folder:
        file = str(Path(folder, "ratings.csv"))
        long_tailed(users, items, size).to_frame().to_csv(file, index=False)
        models = [f"--model={one}" for one in (FACTOR_MODELS if name == "ten-million" else SEVEN)]
        shape = f"{users:,} × {items:,}, {size:,} ratings"
        commands = ["inspect", file], ["compare", file, *models], ["compare", file, "--model=ease"]
        return [shape, *(measure(*command) for command in commands)]


if __name__ == "__main__":
    print(hardware())
    warm_up.run_every_kernel()
    table(
        ["Simulated data", "`cfviz inspect`", "The seven", "EASE"], map(row, sys.argv[1:] or SHAPES)
    )
