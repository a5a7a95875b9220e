import pytest

from cfviz import CfvizError, Spec
from cfviz.models import MODELS


@pytest.mark.parametrize("name", MODELS)
def test_a_resolved_spec_reads_back(name):
    spec = Spec.parse(name)
    assert Spec.parse(spec.resolved) == spec
    assert str(Spec.parse(spec.resolved)) == name


def test_a_float_loses_no_digit():
    spec = Spec.parse("svd").replace(learning_rate=0.1 + 0.2)
    assert Spec.parse(str(spec)).settings.learning_rate == 0.1 + 0.2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("svdd", 'no model "svdd"'),
        ("svd:k=2", 'no setting "k". It has factors'),
        ("svd:factors", "name=value"),
        ("svd:factors=2.5", "whole number"),
        ("svd:factors=0", "from 1 to"),
        ("bpr:factors=auto", "whole number"),
        ("svd:learning_rate=nan", "a number"),
        ("svd:factors=2,factors=3", "twice"),
        ("user-knn:similarity=spearman", "one of auto, pearson"),
        ("user-knn:negatives=maybe", "true or false"),
    ],
)
def test_a_bad_spec_is_refused_with_the_way_out(text, message):
    with pytest.raises(CfvizError, match=message):
        Spec.parse(text)
