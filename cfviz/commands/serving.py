"""`cfviz` with no command: serve the app."""

import argparse

from cfviz.errors import CfvizError
from cfviz.paths import APP_ROOT

LOOPBACK = ("127.0.0.1", "localhost", "::1")


def add_serving_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help="default: 8501, or the next free one")
    parser.add_argument(
        "--host", default=LOOPBACK[0], help="the address to listen on; default: this machine only"
    )
    parser.add_argument(
        "--allow-host",
        action="append",
        metavar="NAME",
        help="a name that browsers reach the app by, such as a proxy's; may be repeated",
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.set_defaults(run=serve)


def serve(chosen: argparse.Namespace) -> None:
    if not 0 <= (chosen.port or 0) <= 65535:
        raise CfvizError(f"A port is a number from 0 to 65535, not {chosen.port}.")
    from streamlit.web.cli import main

    # A server for this machine alone refuses other names, which a hostile page could point at it.
    names = chosen.allow_host or ([] if chosen.host in LOOPBACK else ["*"])
    flags = [f"--server.allowedHosts={name}" for name in (*LOOPBACK, *names)]
    flags.append(f"--server.address={chosen.host}")
    if chosen.port is not None:
        flags.append(f"--server.port={chosen.port}")
    if chosen.no_browser:
        flags.append("--server.headless=true")
    main(["run", str(APP_ROOT / "app.py"), *flags], prog_name="streamlit")
