from cfviz.ui import layout

layout.heading("Similarity", "This page is not built yet.")
