"""What a click on a table or a formula changes."""

from cfviz.models import Spec
from cfviz.ui.sheet import Action
from cfviz.views.base import Change
from cfviz.views.walkthrough import WalkthroughView as View


def act(view: View, action: Action) -> list[Change]:
    match action.words:
        case ["step"]:
            return [View.step.to(action.typed)]
        case ["cell", user, item]:
            return [View.user.to(int(user)), View.item.to(int(item)), View.tab.to(None)]
        case ["rate", user, item]:  # the field has checked the value, and the link will
            value = float(action.typed) if action.typed else None
            return [view.what_if(int(user), int(item), value)]
        case ["predictor" | "neighborhood" as name, value]:
            return view.setting(**{name: value})
        case ["beta"]:
            return view.setting(beta=action.typed or None)
        case ["follow", spec, step, *book]:
            changes = view.by(Spec.parse(spec), *book)
            return [*changes, View.off.to(None), View.tab.to(None), View.step.to(step)]
        case ["axis", axis]:
            changes = view.on_axis("user" if axis == "user" else "item")
            return [*changes, View.tab.to(None), View.step.to(None)]
        case ["reveal", shown]:
            return [View.reveal.to(shown == "1" or None)]
        case ["restore"]:
            return [View.what_ifs.to(None), View.off.to(None)]
        case ["unfold"]:
            return [View.unfold.to(True)]
    return _on_candidate(view, *action.words, *action.typed.split())


def _on_candidate(view: View, verb: str, written: str, *used: str) -> list[Change]:
    index = int(written)
    if index >= len(view.ratings.labels(view.axis)):  # a click from before the axis changed
        return []
    if verb == "use":
        others = [one for one in view.off if one != index]
        return [View.off.to(others if used == ("1",) else sorted([*others, index]))]
    arithmetic = "similarity" if view.model.model.neighbor_axis else "differences"
    opened = [View.tab.to(None), View.step.to(arithmetic)] if verb == "open" else []
    return [View.neighbor.to(index), *opened]
