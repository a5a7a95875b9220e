import pytest
from streamlit.testing.v1 import AppTest

from cfviz.ui.outbox import CARRIER
from tests.outbox import send, shown


def notebook():
    import streamlit as st

    from cfviz.errors import CfvizError
    from cfviz.ui import outbox

    def apply(entries):
        if st.session_state.pop("cut short", False):
            st.rerun()
        if "bad" in entries:
            raise CfvizError("That cannot be.")
        st.session_state["notes"] += entries

    st.session_state.setdefault("notes", [])
    outbox.carry()
    if not st.session_state.get("elsewhere"):
        outbox.mount("notebook", apply, st.session_state["notes"], js="export default outbox")


@pytest.fixture
def app():
    return AppTest.from_function(notebook, default_timeout=120).run()


def test_entries_count_once_and_in_order_however_often_they_are_sent(app):
    send(app, "notebook", "a", "b").run()
    mail = app.session_state[CARRIER]["mail"]
    again = [*mail["letters"], {"box": "notebook", "number": 10**9, "entry": "c"}]
    app.session_state[CARRIER] = {"mail": mail | {"letters": again}}
    assert shown(app.run(), "notebook") == ["a", "b", "c"]


def test_an_entry_outlasts_a_run_that_is_cut_short_and_a_change_of_page(app):
    app.session_state["cut short"] = app.session_state["elsewhere"] = True
    assert send(app.run(), "notebook", "a").session_state["notes"] == ["a"]


def test_a_refusal_is_said_and_holds_nothing_up(app):
    assert "cannot be" in send(app, "notebook", "bad").toast[0].value
    assert shown(send(app, "notebook", "a"), "notebook") == ["a"]


def test_mail_to_a_server_that_has_since_restarted_is_not_replayed(app):
    restarted = AppTest.from_function(notebook, default_timeout=120).run()
    restarted.session_state[CARRIER] = dict(send(app, "notebook", "a").session_state[CARRIER])
    assert shown(restarted.run(), "notebook") == []
