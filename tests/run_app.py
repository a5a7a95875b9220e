"""The script that AppTest runs. It cannot run an st.App, or start at a chosen page."""

if __name__ == "__main__":
    import streamlit as st

    from app import PAGES
    from cfviz.ui import shell

    wanted = st.session_state["page under test"]
    pages = [page for group in PAGES.values() for page in group]
    shell.run({"": sorted(pages, key=lambda page: page[0] != wanted)})
