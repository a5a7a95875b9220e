from cfviz.ui import layout

layout.heading("Practice", "This page is not built yet.")
