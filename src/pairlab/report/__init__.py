"""The CSV files of experiments → tables, figures and verdicts. Trains nothing."""

from pairlab.report.experiment import Experiment
from pairlab.report.folder import write_report

__all__ = ["Experiment", "write_report"]
