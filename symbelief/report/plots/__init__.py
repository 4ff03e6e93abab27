"""Figures. Each is computed once, as plain data, and then drawn by matplotlib or written for pgfplots."""

from symbelief.report.plots.kinds import figure, plot

__all__ = ["figure", "plot"]
