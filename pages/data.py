from cfviz.ui import layout

layout.heading("Data", "This page is not built yet.")
