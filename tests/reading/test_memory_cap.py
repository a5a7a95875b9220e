"""Oversized and oddly shaped files, read by a process with little room."""

import gzip
import subprocess
import sys
import zipfile

import pytest
import xlsxwriter

from cfviz.io.reading.limits import LIMITS
from cfviz.paths import APP_ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap.")

LIMIT = LIMITS["bytes"]
MEGABYTE = b"a,b,1.000\n" * 100_000
REFUSAL = "The file is too large: the limit is 500 MB unpacked. Use a sample of the users"

CAPPED = """
import resource, sys
from pathlib import Path
from cfviz.errors import CfvizError
from cfviz.io.reading import read

read(b"user,item\\na,x")  # Arrow reserves its address space
source = {source}
held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (held + {room},) * 2)
try:
    print(repr(read(source).ratings))
except CfvizError as refusal:
    print(refusal)
"""


def refusal(source, room=LIMIT // 5):
    """What reading `source`, an expression, says when it has `room` more bytes of memory."""
    command = [sys.executable, "-c", CAPPED.format(source=source, room=room)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=APP_ROOT)
    assert done.returncode == 0, done.stderr
    return done.stdout


def upload_of(path):
    return f"Path({str(path)!r}).read_bytes()"


def test_an_oversized_upload():
    assert REFUSAL in refusal(f"bytes({LIMIT + 1})")


def test_an_oversized_file(tmp_path):
    with (tmp_path / "ratings.csv").open("wb") as file:
        file.truncate(LIMIT + 1)
    assert REFUSAL in refusal(repr(file.name))


def test_a_zip_that_unpacks_past_the_limit(tmp_path):
    path = tmp_path / "ratings.zip"
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("ratings.csv", "w") as member,
    ):
        for _ in range(LIMIT // len(MEGABYTE) + 1):
            member.write(MEGABYTE)
    assert REFUSAL in refusal(upload_of(path))


def test_a_gzip_is_unpacked_no_further_than_the_limit(tmp_path):
    """Unlike a zip, it does not state its size. This one holds ten times the limit."""
    path = tmp_path / "ratings.csv.gz"
    path.write_bytes(gzip.compress(MEGABYTE) * (10 * LIMIT // len(MEGABYTE)))
    assert REFUSAL in refusal(upload_of(path), room=2 * LIMIT)


ROOM = 450_000_000  # with what the imports hold, under 600 MB


def matrix(path, users, items):
    rows = (f"u{n}," + ",".join("12345"[n:] * (items // 2))[: 2 * items - 1] for n in range(users))
    path.write_text("\n".join(["user," + ",".join(f"i{n}" for n in range(items)), *rows]))
    return repr(str(path))


def test_a_very_wide_matrix(tmp_path):
    assert "3 users × 200,000 items" in refusal(matrix(tmp_path / "wide.csv", 3, 200_000), ROOM)


def test_a_matrix_past_the_column_limit(tmp_path):
    assert "500,000 columns" in refusal(matrix(tmp_path / "wide.csv", 1, 520_000), ROOM)


def test_a_stray_cell_at_the_end_of_a_sheet(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "stray.xlsx") as book:
        sheet = book.add_worksheet()
        for n, row in enumerate([["user", "Up", "Heat"], ["Ana", 5, 3], ["Bo", 4, 1]]):
            sheet.write_row(n, 0, row)
        sheet.write("Z1048576", "x")
    assert "2 users × 2 items, 4 ratings" in refusal(repr(str(path)), ROOM)
