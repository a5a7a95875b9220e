"""The result in plain words: who leads, by how much, and whether it is more than noise."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from cfviz.evaluation.metrics import BASELINE, DECIDING
from cfviz.evaluation.protocol import TASKS
from cfviz.evaluation.results import Comparison, Result
from cfviz.evaluation.significance import Lead, leaders_leads

FEWEST_USERS = 10
FEWEST_RATINGS = 50
MOST_UNSEEN = 0.5


class Verdict(NamedTuple):
    task: str
    outcome: Literal["clear", "close", "none"]
    headline: str
    detail: str
    leader: Result | None = None

    def __str__(self) -> str:
        return f"{TASKS[self.task]}: {self.headline} {self.detail}"


def verdicts(comparison: Comparison) -> list[Verdict]:
    return [verdict(comparison, task) for task in TASKS]


def verdict(comparison: Comparison, task: str) -> Verdict:
    if why := _why_none(comparison, task):
        return Verdict(task, "none", *why)
    metric = DECIDING[task]
    leader = comparison.ranked(metric)[0]
    ahead = leaders_leads(comparison, task)
    scores = f"{comparison.title(metric)} {leader.mean(metric):.4f}"
    if not ahead:
        detail = f"It has {scores}, and there is no other to compare it with."
        return Verdict(task, "none", f"Only {leader.label} was scored.", detail)

    over_baseline = next((lead for lead in ahead if lead.worse.name == BASELINE[task]), None)
    if leader.name == BASELINE[task]:
        headline, detail = f"No model beats the baseline, {leader.label}.", f"It has {scores}."
    else:
        headline = f"{leader.label} leads."
        detail = f"It has {scores}{_margin(over_baseline, metric) if over_baseline else ''}."
    twins = [lead.worse for lead in ahead if lead.size == 0]
    close = [lead.worse for lead in ahead if lead.size and not lead.real]
    rivals = [lead for lead in ahead if lead.size]
    if twins:
        detail += f" {_listed(twins)} {'scores' if len(twins) == 1 else 'score'} the same."
    if close:
        corrected = any(lead.low > 0 for lead in rivals if not lead.real)
        reason = ", given how many models were compared" if corrected else ""
        detail += f" Its lead over {_listed(close)} could be noise{reason}."
    elif rivals and rivals[0] is not over_baseline:
        detail += f" Its lead over the next, {rivals[0].worse.label}, is more than noise."
    if not rivals:
        headline = "The models tie."
    elif close and leader.name != BASELINE[task]:
        headline = f"{leader.label} leads, but not clearly."
    return Verdict(task, "close" if close or not rivals else "clear", headline, detail, leader)


def _margin(lead: Lead, metric: str) -> str:
    if lead.size == 0:
        return ""
    baseline = lead.worse.mean(metric)
    share = f", or {lead.size / baseline:.1%}" if baseline else ""
    return (
        f", which beats the baseline ({lead.worse.label}) by {lead.size:.4f}{share}"
        f"{': more than noise' if lead.real else ''}, with a 95% interval of {lead.low:z.4f} to "
        f"{lead.high:.4f}"
    )


def _listed(results: Sequence[Result]) -> str:
    *most, last = (result.label for result in results)
    return f"{', '.join(most)} and {last}" if most else last


def _why_none(comparison: Comparison, task: str) -> tuple[str, str] | None:
    if task == "ratings" and comparison.data["kind"] == "implicit":
        return "There are no ratings to predict.", "The data counts interactions, so see ranking."
    if task == "ranking" and comparison.facts.get("relevant") == 0:
        return "The data cannot tell.", "No held-out rating is relevant. Lower the threshold."
    ranked = comparison.ranked(DECIDING[task])
    if not ranked:
        return "No model was scored.", "None of those that finished does this task."
    users = ranked[0].by_user[task].shape[1]
    cases = comparison.facts["tested" if task == "ratings" else "relevant"]
    if users < FEWEST_USERS or cases < FEWEST_RATINGS:
        kind = "held-out" if task == "ratings" else "relevant held-out"
        return "The data cannot tell.", (
            f"Any lead could be chance: it takes {FEWEST_RATINGS} {kind} ratings from "
            f"{FEWEST_USERS} users, and here there are {cases:,} from {users:,}."
        )
    if comparison.share("unseen") > MOST_UNSEEN:
        sparse = comparison.protocol.split in ("random", "holdout")
        advice = (
            "Filter the data to more active users and items." if sparse else "Try random folds."
        )
        return "No verdict: unseen users or items dominate.", (
            f"Training never saw the user of {comparison.share('unseen_users'):.0%} of the "
            f"held-out ratings, or the item of {comparison.share('unseen_items'):.0%}, so the "
            f"scores mostly measure fallbacks. {advice}"
        )
    return None


def conditions(comparison: Comparison) -> str:
    """The protocol in a few sentences."""
    protocol, data = comparison.protocol, comparison.data
    relevant = "any held-out interaction"
    if data["threshold"] is not None:
        value = "count" if data["kind"] == "implicit" else "rating"
        relevant = f"a held-out {value} of {data['threshold']:g} or more"
    text = (
        f"{data['ratings']:,} ratings, {protocol.describe_split()}, seed {protocol.seed}. "
        f"Lists hold {protocol.cutoff} items, and relevant means {relevant}."
    )
    if protocol.tune:
        text += f" Each model had {protocol.tune} tuning trials inside each training fold."
    if comparison.facts:
        text += (
            f" Of the held-out ratings, {comparison.share('unseen_users'):.1%} are by unseen users "
            f"and {comparison.share('unseen_items'):.1%} are of unseen items."
        )
    return text
