"""Documents and plots."""

from symbelief.report.document import Report
from symbelief.report.plots import figure, plot

__all__ = ["Report", "figure", "plot"]
