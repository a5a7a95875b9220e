from cfviz.ui import layout

layout.heading("Start", "This page is not built yet.")
