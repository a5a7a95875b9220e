"""Every use of Streamlit's private attributes. Check each when requirements.txt moves its pin."""

from pathlib import Path

from streamlit.file_util import get_static_dir
from streamlit.runtime.scriptrunner import get_script_run_ctx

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


def widget_scripts() -> list[str]:
    """The files of the browser's code for the widgets in common use, the heaviest last."""
    folder = Path(get_static_dir(), "static", "js")
    return [file.name for widget in WIDGETS for file in folder.glob(f"{widget}.*.js")]
