"""A flame graph of each pytest test, and of its servers. These are the types of the `caseprof` fixture."""

from .fixture import Caseprof, Recording
from .recorder import CaseprofWarning
from .server import Server

__all__ = ["Caseprof", "CaseprofWarning", "Recording", "Server"]
