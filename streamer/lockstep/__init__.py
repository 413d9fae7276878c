"""Lockstep from Python: `read_prices`, `analyze` and `replay` take and give data frames. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lockstep.notebook import Analysis, Prices, Replayed, UserError, analyze, read_prices, replay

__all__ = ["Analysis", "Prices", "Replayed", "UserError", "analyze", "read_prices", "replay"]


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # On first use, so that the command starts without loading numba or polars.
        if name not in __all__:
            raise AttributeError(f"module 'lockstep' has no attribute {name!r}")
        return getattr(import_module("lockstep.notebook"), name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
