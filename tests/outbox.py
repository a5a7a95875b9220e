"""Playing the browser's part for a component that `cfviz.ui.outbox` mounts."""

import itertools
import json

from cfviz.ui.outbox import CARRIER

_numbers = itertools.count(1)


def send(app, box, *entries):
    """Send entries from the component with this key, and run the app."""
    letters = [{"box": box, "number": next(_numbers), "entry": entry} for entry in entries]
    session = app.session_state["outbox"].session
    app.session_state[CARRIER] = {"mail": {"session": session, "letters": letters}}
    return app.run()


def shown(app, box):
    """The data that the component with this key was given."""
    (proto,) = (one.proto for one in app.get("bidi_component") if one.proto.component_name == box)
    return json.loads(proto.json or proto.mixed.json)["data"]
