"""A monitor's `trees` table."""

from typing import Literal, get_args

from pydantic import Field

from lockstep.settings.section import Section, Window

TreeMethod = Literal["kendall", "pearson", "fechner"]


class TreeSettings(Section):
    window: Window = 720
    """Bars in the window."""
    methods: tuple[TreeMethod, ...] = Field(default=get_args(TreeMethod), min_length=1)
    """The correlations to keep a matrix and a tree for."""
    resamples: int = Field(default=200, ge=20, le=10_000)
    """Block-bootstrap resamples behind each edge's reliability."""
    resample_every: int = Field(default=6, ge=1)
    """Bars between two bootstraps. The matrices and trees themselves follow every bar."""
