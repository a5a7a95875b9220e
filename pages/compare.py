from cfviz.ui import layout

layout.heading("Compare", "This page is not built yet.")
