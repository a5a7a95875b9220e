"""What a spec meant in cfviz 0.1, so that a comparison saved then still names its own models."""

from cfviz.models.spec import Spec

_DEFAULTS_THEN = {
    "svd": "factors=100,epochs=20,learning_rate=0.005,regularization=0.02,init_sd=0.1",
    "svdpp": "factors=20,epochs=20,learning_rate=0.007,regularization=0.02,init_sd=0.1",
    "nmf": "factors=15,epochs=50,regularization=0.06",
    "user-knn": "beta=50,count_dislikes=true",
    "item-knn": "beta=50,count_dislikes=true",
    "als": "count_dislikes=true",
    "ease": "count_dislikes=true",
}


def upgraded(text: str) -> str:
    """Today's spec for the model that `text` named in 0.1.

    >>> upgraded("nmf:factors=4"), upgraded("bpr")
    ('nmf:factors=4,epochs=50,regularization=0.06', 'bpr')
    """
    name, _, written = text.partition(":")
    if name not in _DEFAULTS_THEN:
        return text
    parts = filter(None, f"{_DEFAULTS_THEN[name]},{written}".split(","))
    settings = dict(part.split("=") for part in parts)
    return str(Spec.parse(name).replace(**settings))
