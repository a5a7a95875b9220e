from cfviz.ui import layout

layout.heading("Walkthrough", "This page is not built yet.")
