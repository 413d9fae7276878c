"""What a paper's experiments are given, and where their tables and figures go."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure

from lockstep.bars.panel import Panel
from lockstep.settings.root import Settings


@dataclass(frozen=True)
class Study:
    """Results are printed as they come, and added to `results.md` in `out`."""

    out: Path
    settings: Settings
    prices: Panel | None = None
    """Without prices only the simulations run."""
    quick: bool = False
    """Few repetitions: enough to see it work, too few to quote."""

    def say(self, markdown: str) -> None:
        print(markdown, end="\n\n", flush=True)
        with (self.out / "results.md").open("a", encoding="utf-8") as results:
            print(markdown, end="\n\n", file=results)

    def table(self, title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        cells = [[cell.replace("|", "\\|") for cell in row] for row in (header, *rows)]
        widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
        cells.insert(1, ["-" * width for width in widths])
        lines = ["| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells]
        self.say("\n".join([f"## {title}", "", *lines]))

    @contextmanager
    def figure(self, name: str, size: tuple[float, float] = (9, 5)) -> Iterator[Figure]:
        figure = Figure(figsize=size, layout="constrained")
        yield figure
        figure.savefig(self.out / f"{name}.png", dpi=120)
        self.say(f"![{name}]({name}.png)")
