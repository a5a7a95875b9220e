"""What a comparison tested, in a few sentences."""

from cfviz import __version__
from cfviz.evaluation.results import Comparison
from cfviz.words import counted, listed


def conditions(comparison: Comparison) -> str:
    protocol, data, unit = comparison.protocol, comparison.data, comparison.unit
    relevant = f"any held-out {data.get('target') or unit}"
    if data["threshold"] is not None:
        value = "count" if comparison.implicit else "rating"
        relevant = f"a held-out {value} of {data['threshold']:g} or more"
    size = counted(
        data.get("events", data["ratings"]) if comparison.implicit else data["ratings"], unit
    )
    text = (
        f"{size}, {comparison.describe_split()}, seed {protocol.seed}. "
        f"Lists hold {counted(protocol.cutoff, 'item')}, and a hit is {relevant}."
    )
    if "windows" in data and (protocol.split == "rolling" or not protocol.test_from):
        begins = "The windows begin" if protocol.split == "rolling" else "The test begins"
        text += f" {begins} at {listed(data['windows'])}."
    if protocol.tune:
        text += f" Each model had {protocol.tune} tuning trials inside each training fold."
    if comparison.facts:
        text += (
            f" Of what was held out, {comparison.share('unseen_users'):.1%} is by unseen users "
            f"and {comparison.share('unseen_items'):.1%} is of unseen items."
        )
    if (release := comparison.versions["cfviz"]) != __version__:
        text += f" These results are from cfviz {release}."
        if release == "0.1.0" and protocol.by_time:
            text += " It merged any repeats before it split by time, so run them again."
    return text
