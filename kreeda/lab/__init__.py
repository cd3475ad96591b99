"""The balance lab: change a rule, run one command, get an answer with honest statistics."""

from kreeda.lab.report.results import Playtest, Study
from kreeda.lab.report.tuned import Tuning
from kreeda.lab.studies import playtest, study
from kreeda.lab.tuning import tune

__all__ = ["Playtest", "Study", "Tuning", "playtest", "study", "tune"]
