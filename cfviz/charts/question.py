"""A small rating matrix, with what is asked about it marked. As a table, it needs no Plotly."""

import math

import numpy as np
from markupsafe import Markup

from cfviz.charts import theme
from cfviz.ratings import Ratings

_STYLE = Markup(f"""<style>
.marked {{ overflow-x: auto; }}
.marked table {{ width: 100%; border-collapse: separate; border-spacing: 3px; text-align: center; }}
.marked th {{ font-weight: 400; padding: 0 0.3rem; overflow-wrap: break-word; }}
.marked tbody th {{ text-align: right; width: 1%; }}
.marked td {{ height: min(3.4rem, 48vh / var(--rows)); padding: 0; font-size: 1.3rem; }}
.marked tbody td {{ width: calc(90% / var(--columns)); border-radius: 0.25rem; }}
.marked .blank {{ background: {theme.BLANK}; border: 1px dashed {theme.GRAY}; }}
.marked .asked {{ background: {theme.ORANGE}; color: black; font-weight: 700; }}
.marked .framed {{ outline: 3px solid {theme.ORANGE}; border-radius: 0.25rem; }}
.marked .framed th {{ font-weight: 700; }}
.marked button {{ all: unset; display: block; width: 100%; height: 100%; cursor: pointer; }}
.marked button:is(:hover, :focus-visible) {{ outline: 3px solid {theme.ORANGE}; }}
@media (max-width: 400px) {{ .marked th {{ padding: 0 0.1rem; font-size: 0.9rem; }} }}
</style>""")


def marked_matrix(
    ratings: Ratings,
    asked: tuple[int, int] | None = None,
    answer: str = "?",
    framed: tuple[int, ...] = (),
    clickable: bool = False,
) -> Markup:
    """With `answer` in the cell asked for, or some users' rows framed. A click names its cell."""
    values = ratings.window(range(ratings.n_users), range(ratings.n_items))
    users, items = ratings.names("user"), ratings.names("item")

    def cell(user: int, item: int) -> Markup:
        value = values[user, item]
        if (user, item) == asked:
            look, text = Markup('class="asked"'), answer
        elif math.isnan(value):
            look, text = Markup('class="blank"'), ""
        else:
            look, text = _shade((value - ratings.scale.low) / ratings.scale.span), f"{value:g}"
        if clickable:
            about = f"{users[user]} on {items[item]}: {text or 'not rated'}"
            button = Markup('<button data-action="{} {}" aria-label="{}">{}</button>')
            text = button.format(user, item, about, text)
        return Markup("<td {}>{}</td>").format(look, text)

    head = Markup().join(Markup('<th scope="col">{}</th>').format(name) for name in items)
    rows = Markup().join(
        Markup('<tr class="{}"><th scope="row">{}</th>{}</tr>').format(
            "framed" if user in framed else "",
            name,
            Markup().join(cell(user, item) for item in range(len(items))),
        )
        for user, name in enumerate(users)
    )
    table = Markup(
        '<div class="marked" style="--rows:{};--columns:{}">{}<table>'
        "<thead><tr><td style='height:0'></td>{}</tr></thead><tbody>{}</tbody></table></div>"
    )
    return table.format(len(users), len(items), _STYLE, head, rows)


def _shade(height: float) -> Markup:
    """The nearest of the scale's own colors, on each of which black or white can be read."""
    step = int(np.clip(round(height * (len(theme.SEQUENTIAL) - 1)), 0, len(theme.SEQUENTIAL) - 1))
    ink = "white" if step > len(theme.SEQUENTIAL) // 2 else "black"
    return Markup('style="background:{};color:{}"').format(theme.SEQUENTIAL[step], ink)
