import subprocess
import sys

import pytest

from cfviz.paths import APP_ROOT
from tests.teaching.waiting import finish

PARAMETERS = {
    "start": "user item",
    "data": "data tab",
    "similarity": "axis measure beta a b order tab detail",
    "walkthrough": "model user item step tab set off neighbor",
    "factors": "model user item tab",
    "recommend": "model user n why tab",
    "compare": "model split folds seed cutoff threshold tune tab view",
    "stress": "model goal item profile show tab",
    "lessons": "lesson present",
    "practice": "seed kind measure",
}


@pytest.mark.parametrize("page", PARAMETERS)
def test_a_mangled_link_opens_with_a_message_for_each_part(open_page, page):
    names = PARAMETERS[page].split()
    app = open_page(page, **dict.fromkeys(names, "<b>nan"))
    said = " ".join(warning.value for warning in app.warning).replace("\\", "")
    assert [name for name in names if f"link's {name} " not in said] == []
    assert "<b>nan" not in str(finish(app).query_params)


def test_the_start_page_is_drawn_without_the_models():
    script = """
import sys
from tests.support import open_page
app = open_page("start")
assert any("Alice on Item1" in one.proto.json for one in app.get("bidi_component"))
assert app.header[0].value.startswith("What would")
assert not {"numba", "scipy", "implicit", "surprise"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=APP_ROOT)
