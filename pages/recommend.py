from cfviz.ui import layout

layout.heading("Recommend", "This page is not built yet.")
