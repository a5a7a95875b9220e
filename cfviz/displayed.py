"""What makes a value show itself in a notebook. `report/notebook.py` draws it."""

import json


class Displayed:
    def _repr_html_(self) -> str:
        """For a notebook that takes only HTML, and so cannot show a Plotly figure."""
        from cfviz.report.notebook import parts

        return "".join(part for part in parts(self) if isinstance(part, str))

    def _ipython_display_(self) -> None:
        from IPython.display import display

        from cfviz.report.notebook import parts

        for place, part in enumerate(parts(self)):
            if isinstance(part, str):
                bundle = {"text/html": part}
            else:
                bundle = {"application/vnd.plotly.v1+json": json.loads(part.to_json())}
            display(bundle | {"text/plain": "" if place else repr(self)}, raw=True)
