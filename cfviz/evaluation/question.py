"""Which question a comparison answered, and how those who entered from a file fared in it."""

from cfviz.evaluation.results import Comparison, Result
from cfviz.evaluation.significance import leads_with
from cfviz.evaluation.verdict import plainly, verdict
from cfviz.words import counted

_TASKS = {"lists": "ranking", "predictions": "ratings"}
_FLAWS = {
    "barred": "Listed items that the user already had, which were skipped",
    "unknown": "Listed items that are nowhere in the data, which count as misses",
    "short": "Lists that are too short, whose empty places count as misses",
    "clipped": "Predictions off the scale, which were moved to its nearest end",
}


def question(comparison: Comparison) -> str:
    """What the lists were asked. Blank for plain ratings, where it is always the same."""
    protocol, had = comparison.protocol, comparison.facts.get("had", 0)
    is_log = comparison.implicit and ("events" in comparison.data or protocol.meets_repeats)
    if not (comparison.facts and (had or is_log or protocol.seen == "allow")):
        return ""
    if not protocol.meets_repeats:
        return "The question: which of each user's items were hidden? That is not what comes next."
    target = comparison.data.get("target")
    comes = f'in each user\'s next "{target}" events' if target else "next for each user"
    repeats = f"{had / comparison.facts['tested']:.0%} of what was held out"
    if protocol.seen == "allow":
        rule = f"Items that the user already had count too, and are {repeats}."
        return f"The question: which items come {comes}? {rule}"
    rule = f" Items that the user already had are left out, and are {repeats}." * bool(had)
    return f"The question: which new items come {comes}?{rule}"


def about_entrants(comparison: Comparison) -> list[str]:
    """For each, where it stands and what became of the gaps in its file."""
    entrants = [one for one in comparison.scored if one.entered]
    return [f"{_standing(comparison, one)}{_gaps(one)}" for one in entrants]


def _standing(comparison: Comparison, entrant: Result) -> str:
    task = _TASKS[entrant.entered]
    leader = verdict(comparison, task).leader
    if leader in (None, entrant):
        return ""
    (lead,) = (one for one in leads_with(comparison, task, entrant) if one.better is leader)
    if not lead.size:
        return f"“{entrant.label}” scores the same as {lead.better.label}. "
    how = "by more than noise" if lead.real else "by what could be noise"
    figures = plainly(comparison, task, lead.better, entrant)
    return f"{lead.better.label} is ahead of “{entrant.label}” {how}. {figures} "


def _gaps(entrant: Result) -> str:
    facts = {name: int(count) for name, count in entrant.facts.items()}
    if entrant.entered == "lists":
        asked = counted(facts["asked"], "tested user")
        instead = "its list with no user" if facts["for_anyone"] else "the most popular items"
    else:
        asked, instead = counted(facts["asked"], "tested pair"), "the mean of the training ratings"
    missed = f"misses {facts['missed']:,} of the {asked}, which got {instead}"
    said = [f"The file “{entrant.label}” {missed if facts['missed'] else f'covers the {asked}'}"]
    said += [f"{what}: {facts[name]:,}" for name, what in _FLAWS.items() if facts.get(name)]
    if entrant.mean("rmse") == 0:
        said.append("It has no error at all, so it may hold the test's own ratings")
    return f"{'. '.join(said)}."
