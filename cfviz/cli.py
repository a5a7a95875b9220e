"""The cfviz command. Each subcommand imports what it needs only when it runs."""

import argparse
import atexit
import gc
import io
import sys
from collections.abc import Sequence

from cfviz import __version__
from cfviz.commands.comparing import add_compare
from cfviz.commands.fitting import add_fit
from cfviz.commands.homework import add_homework
from cfviz.commands.predicting import add_predict, add_recommend
from cfviz.commands.reading import add_inspect
from cfviz.commands.serving import add_serving_options, serve
from cfviz.errors import CfvizError


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a code page lacks most of Unicode
    parser = argparse.ArgumentParser(
        prog="cfviz",
        description="See how collaborative filtering works. With no command, serve the app.",
    )
    parser.add_argument("--version", action="version", version=f"cfviz {__version__}")
    add_serving_options(parser)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for add in (add_inspect, add_fit, add_predict, add_recommend, add_compare, add_homework):
        add(commands)
    chosen = parser.parse_args(arguments)
    if chosen.run is not serve:
        gc.set_threshold(100_000)  # collecting while the libraries load slows the start by a fifth
        atexit.register(gc.freeze)  # and a last sweep of their objects only delays the exit
    try:
        chosen.run(chosen)
    except (CfvizError, OSError) as refusal:
        print(f"cfviz: {refusal}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
