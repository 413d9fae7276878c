"""Cornell, Mitchell and Roughan (2024), "Rank is all you need": its simulation study and its empirical tables."""

from lockstep.errors import UserError
from lockstep.offline.analyze import analyze
from lockstep.reproduce.networks.chance import chance_tables
from lockstep.reproduce.networks.empirical import empirical_tables
from lockstep.reproduce.networks.figures import empirical_figures
from lockstep.reproduce.networks.paper import NAMES
from lockstep.reproduce.networks.simulation import simulation_study
from lockstep.reproduce.study import Study
from lockstep.times import format_minute


def run(study: Study) -> None:
    study.say("# Causal networks")
    # Prices come first, so that a file that will not do is refused at once.
    if study.prices is not None:
        snapshot = analyze(study.prices, study.settings, ["networks"])
        for name, trouble in snapshot.unavailable.items():
            raise UserError(f"Cannot measure {name}: {trouble.reason}. Give a longer period or other assets.")
        networks = {title: snapshot.networks[key] for key, title in NAMES.items()}
        study.say(
            f"{len(snapshot.assets):,} assets over {snapshot.bars:,} bars, up to {format_minute(snapshot.time)}. "
            f"Size is {snapshot.size_basis}. Figures in brackets are the paper's, for its own 261 coins in 2021; "
            "\\*, \\*\\* and \\*\\*\\* mark p ≤ 0.05, 0.01 and 0.001."
        )
        empirical_tables(study, networks)
        empirical_figures(study, networks)
        chance_tables(study, study.prices, snapshot.networks["rank_returns"].largest_first())
    simulation_study(study)
