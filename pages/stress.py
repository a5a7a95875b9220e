from cfviz.ui import layout

layout.heading("Stress lab", "This page is not built yet.")
