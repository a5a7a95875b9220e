"""The wheel, unpacked away from the checkout, is the whole app."""

import subprocess
import sys
import zipfile

from cfviz.paths import APP_ROOT


def test_the_wheel_holds_every_file_of_the_app(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=APP_ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        shipped = {name.removeprefix("cfviz/_app/") for name in wheel.namelist()}
        wheel.extractall(tmp_path / "site")
    needed = {
        path.relative_to(APP_ROOT).as_posix()
        for folder in ("cfviz", "pages", "data", ".streamlit")
        for path in (APP_ROOT / folder).rglob("*.*")
        if "__pycache__" not in path.parts
    }
    assert needed | {"app.py"} <= shipped
    assert not any("__pycache__" in name for name in shipped)

    script = (
        "import cfviz.paths as p; print(p.APP_ROOT); import cfviz; cfviz.load_example('clicks')"
    )
    found = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path / "site", text=True
    )
    assert found.strip() == str((tmp_path / "site" / "cfviz" / "_app").resolve())
