"""A flame graph of the servers behind each pytest test. These are the types of the `caseprof` fixture."""

from .fixture import Caseprof, Recording
from .recorder import CaseprofWarning
from .server import Server

__all__ = ["Caseprof", "CaseprofWarning", "Recording", "Server"]
