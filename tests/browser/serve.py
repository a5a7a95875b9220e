"""The command, with one more model: it runs until it is cancelled, and takes no processor time."""

from cfviz.cli import main
from cfviz.models import register
from tests.evaluation.contestants import Endless

if __name__ == "__main__":
    register(Endless)
    main()
