"""Profiles sections of a Python program, with Python and native frames in one graph."""

from ._library import Error, ProfilingWarning, UsageError
from ._options import Options
from ._report import Costs, Report, report
from ._sections import Section, is_running, profile, start, stop

__all__ = ["Costs", "Error", "Options", "ProfilingWarning", "Report", "Section", "UsageError", "is_running",
           "profile", "report", "start", "stop"]
