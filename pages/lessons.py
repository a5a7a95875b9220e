from cfviz.ui import layout

layout.heading("Lessons", "This page is not built yet.")
