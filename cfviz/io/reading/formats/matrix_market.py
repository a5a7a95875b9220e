"""Matrix Market, in which rows are users and columns are items, both numbered from 1."""

import io
from functools import partial

import numpy as np
import pandas as pd

from cfviz.errors import CfvizError
from cfviz.io.reading import limits
from cfviz.io.reading.formats.frames import frame_table
from cfviz.io.reading.table import Sheets


def matrix_market_sheets(text: bytes) -> Sheets:
    from scipy.io import mminfo, mmread  # a slow import that other formats do not need

    *_, entries, form, field, _ = mminfo(io.BytesIO(text))
    limits.check(entries, "ratings")
    if entries > len(text) or field == "complex":
        raise CfvizError(f"The file does not hold the {entries:,} real numbers that it announces.")
    matrix = mmread(io.BytesIO(text), spmatrix=False)
    if form == "array":
        users, items = np.indices(matrix.shape).reshape(2, -1) + 1
        frame = pd.DataFrame({"user": users, "item": items, "value": matrix.ravel()})
    else:
        values = {} if field == "pattern" else {"value": matrix.data}
        frame = pd.DataFrame({"user": matrix.row + 1, "item": matrix.col + 1, **values})
    return {"": partial(frame_table, frame)}
