"""From a model on the leaderboard to that very model on the other pages."""

from html import escape

from cfviz.evaluation.results import Comparison, Result
from cfviz.models.base import Model
from cfviz.report import tables
from cfviz.ui import clickable, link
from cfviz.views.base import Link
from cfviz.views.factors import FactorsView
from cfviz.views.recommend import SHOWN


def _pages(model: type[Model]) -> dict[str, str]:
    shows = {
        "recommend": ("Recommend", SHOWN.allows(model)),
        "factors": ("Factors", FactorsView.model.allows(model)),
        "stress": ("Stress lab", True),
    }
    return {page: title for page, (title, can) in shows.items() if can}


def link_to(page: str, comparison: Comparison, result: Result) -> Link:
    protocol = comparison.protocol
    more: dict[str, object] = {"seed": protocol.seed} if protocol.seed else {}
    if page == "recommend":
        more |= {"n": protocol.cutoff} | ({"seen": protocol.seen} if comparison.implicit else {})
    return Link.to(page, model=result.evaluated, **more)


def table(comparison: Comparison, view: str) -> None:
    """The leaderboard, with a button for each page that can show a model."""

    def buttons(result: Result) -> str:
        place, name = comparison.results.index(result), escape(result.label)
        return "".join(
            f'<button data-action="{page} {place}" aria-label="Open {name} in {title}">'
            f"{title}</button>"
            for page, title in (_pages(result.model) if result.parsed else {}).items()
        )

    def clicked(action: str) -> None:
        page, place = action.split()
        link.visit(link_to(page, comparison, comparison.results[int(place)]))

    markup = tables.leaderboard(comparison, view, ("Open in", buttons))
    clickable.show(f"<style>{tables.STYLE}</style>{markup}", "leaderboard", clicked)
