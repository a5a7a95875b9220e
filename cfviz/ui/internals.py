"""Every use of Streamlit's private attributes. Check each when requirements.txt moves its pin."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from streamlit.file_util import get_static_dir
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state.common import RegisterWidgetResult, WidgetMetadata
from streamlit.runtime.state.session_state import SessionState, WStates

WIDGETS = (
    *("Button", "ButtonGroup", "PageLink", "Slider", "NumberInput", "TextInput", "Multiselect"),
    *("MenuButton", "FileUploader", "DownloadButton", "Progress", "Spinner", "Metric"),
    *("rehype-katex", "PlotlyChart"),
)


def went_back() -> bool:
    """Whether this run follows the browser's Back or Forward."""
    context = get_script_run_ctx()
    return context is not None and context.is_history_navigation


def in_fragment() -> bool:
    """Whether this run is of a fragment alone."""
    context = get_script_run_ctx()
    return context is not None and bool(context.fragment_ids_this_run)


_register_widget = SessionState.register_widget


def _register_without_echo(
    self: SessionState, metadata: WidgetMetadata[Any], user_key: str | None
) -> RegisterWidgetResult[Any]:
    on_screen = metadata.id in self._old_state
    sent = self._new_widget_state.get_serialized(metadata.id) if on_screen else None
    result = _register_widget(self, metadata, user_key)
    if sent is None or not result.value_changed:
        return result
    wanted = WStates(widget_metadata={metadata.id: metadata})
    wanted.set_from_value(metadata.id, result.value)
    return replace(result, value_changed=wanted.get_serialized(metadata.id) != sent)


def stop_echoing_widgets() -> None:
    """Never set a widget to the value that its browser has just sent.

    Streamlit does that whenever the app assigns one, and a late answer then undoes a newer click.
    """
    SessionState.register_widget = _register_without_echo  # type: ignore[method-assign]


def widget_scripts() -> list[str]:
    """The files of the browser's code for the widgets in common use, the heaviest last."""
    folder = Path(get_static_dir(), "static", "js")
    return [file.name for widget in WIDGETS for file in folder.glob(f"{widget}.*.js")]
