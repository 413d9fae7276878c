"""Writing a summary to standard output."""

from collections.abc import Iterable

from rich.console import Console, RenderableType
from rich.segment import Segment, Segments

from lockstep.wording import printable


def print_parts(parts: Iterable[RenderableType]) -> None:
    # Markup is off because asset names are other people's text.
    console = Console(markup=False, highlight=False, emoji=False)
    console.width = min(console.width, 110)
    for part in (*parts, ""):
        for line in console.render_lines(part, pad=False):
            console.print(Segments(Segment(printable(text), style) for text, style, _ in line))
            console.line()
