from cfviz.ui import layout

layout.heading("Factors", "This page is not built yet.")
