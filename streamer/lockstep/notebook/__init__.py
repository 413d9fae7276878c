"""The Python API: prices in any common form go in, and labelled frames come out."""

from lockstep.errors import UserError
from lockstep.notebook.calls import analyze, read_prices, replay
from lockstep.notebook.prices import Prices
from lockstep.notebook.results import Analysis, Replayed

__all__ = ["Analysis", "Prices", "Replayed", "UserError", "analyze", "read_prices", "replay"]
