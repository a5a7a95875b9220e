"""Every step at once, of which the browser shows the open one."""

import streamlit as st

from cfviz.ui import sheet, waiting
from cfviz.views.walkthrough import WalkthroughView
from cfviz.walkthrough import markup as m


def steps(view: WalkthroughView) -> None:
    with waiting.spinner("Working out the steps", view.ratings):
        worked = view.worked
    titles = {name: f"{number} {name.title()}" for number, name in enumerate(worked, 1)}
    back, onward = (
        m.tag("button", t, **{"data-turn": by}) for t, by in (("Back", -1), ("Next", 1))
    )
    named = (m.tag("button", t, **{"data-step": n}) for n, t in (titles | {"all": "All"}).items())
    with st.container(key="stepper"):
        sheet.show(m.tag("nav", back, m.tag("div", *named), onward, kind="stepper", label="Steps"))
    sections = (
        m.tag("section", m.tag("h2", titles[name]), html, hidden="", **{"data-step": name})
        for name, html in worked.items()
    )
    sheet.show_long("steps", m.tag("div", *sections, kind="steps", **{"aria-live": "polite"}))
