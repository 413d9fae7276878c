"""The experiments of Shah and Roberts (2013), and two that show where their index and its band stop working."""

from lockstep.reproduce.coupling import limits, markets, synthetic
from lockstep.reproduce.study import Study


def run(study: Study) -> None:
    study.say("# Information coupling by ICA")
    synthetic.accuracy(study)
    synthetic.steps(study)
    limits.many_series(study)
    limits.coverage(study)
    if study.prices is not None:
        markets.sliding(study, study.prices)
