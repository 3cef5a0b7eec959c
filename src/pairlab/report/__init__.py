"""The CSV files of experiments → tables, figures and verdicts. Trains nothing."""

from pairlab.report.comparison import compare
from pairlab.report.experiment import Experiment
from pairlab.report.folder import write_report

__all__ = ["Experiment", "compare", "write_report"]
