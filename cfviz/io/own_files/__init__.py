"""Files that go with a data set: a test set, and another system's lists or predicted ratings."""

from cfviz.io.own_files.answers import read_lists, read_predictions
from cfviz.io.own_files.columns import about
from cfviz.io.own_files.held_out import read_test

__all__ = ["about", "read_lists", "read_predictions", "read_test"]
