"""Signals: measures that raise alerts."""

from collections.abc import Sequence

from lockstep.monitor.basket import Basket
from lockstep.monitor.measure import Measure
from lockstep.monitor.members import Members
from lockstep.monitor.signals.coupling import CouplingDetector
from lockstep.monitor.signals.crash import CrashDetector
from lockstep.monitor.signals.cycles import CyclesDetector
from lockstep.monitor.signals.holding.alerter import HoldingAlerter
from lockstep.monitor.signals.ica import IcaDetector
from lockstep.monitor.signals.loss import LossAlerter
from lockstep.monitor.signals.peg import PegAlerter, has_a_peg
from lockstep.monitor.signals.rule import RuleAlerter
from lockstep.monitor.signals.stress import StressDetector
from lockstep.monitor.signals.thread import Thread

MARKET_DETECTORS = (CrashDetector, CouplingDetector, StressDetector)
"""On a bar they are read in this order, so that the fall is told first. The book's loss goes before its stress."""


def _threaded(members: Members) -> list[Measure]:
    """The signals whose notices make one thread."""
    market, thread, built = members.market, Thread(), list[Measure]()
    settings, basket = market.settings.signals, Basket(members) if "coupling" in market.settings.engines else None
    for kind in MARKET_DETECTORS:
        if kind is StressDetector and market.ledger and settings.loss.enabled:
            built.append(LossAlerter(market, market.ledger, thread))
        if basket and getattr(settings, kind.signal).enabled:
            built.append(kind(basket, thread))
    return built + ([PegAlerter(market, thread)] if basket and settings.peg.enabled and has_a_peg(market) else [])


def build_signals(members: Members, measures: Sequence[Measure]) -> list[Measure]:
    """They come after the `measures`, as they read what those add to a step."""
    settings = members.market.settings
    built = _threaded(members)
    if members.market.ledger and settings.signals.holding.enabled:
        built.append(HoldingAlerter(members.market, members.market.ledger))
    if "networks" in settings.engines and settings.signals.cycles.enabled:
        built.append(CyclesDetector(members))
    if "coupling" in settings.engines and settings.signals.ica_coupling.enabled:
        built.append(IcaDetector(members))
    sources = [*measures, *built]
    return built + [RuleAlerter(members.market, name, rule, sources) for name, rule in settings.rules.items()]
