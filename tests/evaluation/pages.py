"""Reading and pressing an AppTest of Compare."""

import json
import re

from tests.evaluation.helpers import until


def finish(app):
    until(lambda: not app.get("progress") or not app.run())
    assert not app.exception and not app.error
    return app


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def labels(app):
    return [button.label for button in app.button]


def words(app):
    kinds = (app.markdown, app.info, app.warning, app.caption)
    return " ".join(one.value for kind in kinds for one in kind).replace("\\", "")


def board(app):
    """The leaderboard's cells, less its links."""
    shown = [one.proto.body for one in app.get("html")]
    shown += [json.loads(one.proto.json or "0") for one in app.get("bidi_component")]
    table = "".join(one for one in shown if "<table><thead><tr><th" in str(one))
    return re.sub(r'<td><button.*?</td>|<th scope="col">Open in</th>', "", table)
