"""Documents and plots."""

from symbelief.report.document import Report

__all__ = ["Report"]
