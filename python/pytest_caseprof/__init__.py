"""A flame graph of the servers behind each pytest test. These are the types of the `caseprof` fixture."""

from .fixture import Caseprof, CaseprofWarning, Recording
from .server import Server

__all__ = ["Caseprof", "CaseprofWarning", "Recording", "Server"]
