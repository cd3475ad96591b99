"""The balance lab: change a rule, run one command, get an answer with honest statistics."""

from kreeda.lab.results import Study
from kreeda.lab.studies import study

__all__ = ["Study", "study"]
