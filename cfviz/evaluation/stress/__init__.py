"""What fake raters, new users and the long tail do to each model."""

from cfviz.evaluation.stress.attacks import Attack
from cfviz.evaluation.stress.cold_start import ColdStart
from cfviz.evaluation.stress.experiment import stress
from cfviz.evaluation.stress.long_tail import LongTail
from cfviz.evaluation.stress.shilling import Shilling

__all__ = ["Attack", "ColdStart", "LongTail", "Shilling", "stress"]
