"""Volatility forecasts and nonlinear dependence."""

from collections.abc import Iterator

from rich.console import RenderableType

from lockstep.cli.summary.layout import heading, note, table
from lockstep.snapshot.nonlinear import Dependence, Influence, VolatilitySection
from lockstep.snapshot.snapshot import Snapshot
from lockstep.times import SECOND, format_duration

_MODEL_NAMES = {"gmdh": "GMDH", "har": "HAR", "ewma": "EWMA", "persistence": "last value"}


def _forecast(asset: str, section: VolatilitySection) -> Iterator[RenderableType]:
    horizon = format_duration(round(section.horizon_seconds * SECOND))
    what = section.column or "realised, in % a year"
    yield heading(f"{asset}: volatility over the next {horizon} ({what})")
    scores = section.review and section.review.scores
    yield table(
        ("model", "forecast", f"{section.interval:.0%} interval", "QLIKE", "RMSE"),
        [
            (
                _MODEL_NAMES[model],
                f"{forecast:.1f}",
                f"{section.low:.1f} to {section.high:.1f}" if model == "gmdh" else "",
                *((f"{scores.qlike[model]:.3f}", f"{scores.rmse[model]:.2f}") if scores else ("", "")),
            )
            for model, forecast in ({"gmdh": section.forecast} | section.rivals).items()
        ],
    )
    if scores:
        yield note(
            f"Out of sample over {scores.periods} periods, lower is better. The interval held {scores.coverage:.0%}."
        )
    for part, reason in section.review.waiting.items() if section.review else ():
        yield note(f"No {part} yet: {reason}.")


def _row(label: str, dependence: Dependence, each: Influence) -> tuple[str, ...]:
    granger = "" if each.granger_gmc is None else f"{each.granger_gmc:.3f}{'*' if each.granger_link else ' '}"
    held_out = f"{each.held_out_gmc:.3f}{'*' if dependence.cause == each.source else ' '}"
    return (label, f"{each.gmc:.3f}", held_out, granger)


def _rows(dependence: Dependence, asset: str | None = None) -> Iterator[tuple[str, ...]]:
    for each in (dependence.forward, dependence.backward):
        label = f"{each.source} → {each.target}"
        yield _row(f"{asset}: {label}" if asset else label, dependence, each)


def describe(snapshot: Snapshot) -> Iterator[RenderableType]:
    rows: list[tuple[str, ...]] = []
    for asset, section in snapshot.nonlinear.items():
        yield from _forecast(asset, section)
        for driver in section.review.drivers if section.review else ():
            rows += _rows(driver, asset)
    for dependence in snapshot.pairs.values():
        rows += _rows(dependence)
    if rows:
        yield heading("Generalized correlation")
        yield table(("source → target", "GMC", "held out", "Granger"), rows)
        yield note("A star marks a kernel cause, or a Granger link, that passes its resampling test.")
        if snapshot.nonlinear:
            yield note("In the GMCs, realised volatility and return are those of the period before.")
