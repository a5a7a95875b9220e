"""Every use of Streamlit's private attributes. Check each when requirements.txt moves its pin."""

from typing import Literal

from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.scriptrunner import get_script_run_ctx


def went_back() -> bool:
    """Whether this run follows the browser's Back or Forward."""
    context = get_script_run_ctx()
    return context is not None and context.is_history_navigation


def in_fragment() -> bool:
    """Whether this run is of a fragment alone."""
    context = get_script_run_ctx()
    return context is not None and bool(context.fragment_ids_this_run)


def edge_of_run(message: bytes) -> Literal["start", "end"] | None:
    """Whether a message to the browser begins a run, or says that none is under way."""
    content = ForwardMsg.FromString(message)
    if content.HasField("new_session"):  # Streamlit's name for the start of every run
        return "start"
    idle = not content.session_status_changed.script_is_running
    return "end" if content.HasField("session_status_changed") and idle else None
