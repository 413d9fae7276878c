import numpy as np
import pytest

from lockstep_core import CausalNetwork
from lockstep_core.causal.linear_moments import LinearMoments
from tests.reference.rank_var import linear_t_values, statsmodels_t_values
from tests.support.markets import tied_returns

both_kinds = pytest.mark.parametrize("data", ["returns", "volatility"])


def errors_while_sliding(rows, window, data):
    engine = CausalNetwork(rows.shape[1], window, "linear", data)
    engine.extend(rows[:window])
    for end in range(window + 1, len(rows) + 1):
        engine.update(rows[end - 1])
        yield np.abs(engine.result().t_values - linear_t_values(rows[end - window : end], data)).max()


@both_kinds
def test_no_drift_over_20_000_slides(data):
    window = 7_000
    rows = tied_returns(window + 20_000, 4, unknown=0.002)
    engine = CausalNetwork(4, window, "linear", data)
    engine.extend(rows[:window])
    for row in rows[window:]:
        engine.update(row)
        result = engine.result()
    np.testing.assert_allclose(
        result.t_values, statsmodels_t_values(rows[-window:], data, "linear"), atol=1e-10, rtol=0
    )


@both_kinds
@pytest.mark.parametrize("outlier", [2.0, -700.0, 1e6])
def test_right_on_every_bar_as_an_outlier_enters_crosses_and_leaves(data, outlier):
    rows = tied_returns(330, 4, unknown=0.01)
    rows[110, 1] = outlier
    assert max(errors_while_sliding(rows, 100, data)) < 1e-9


@both_kinds
def test_right_on_every_bar_as_the_level_and_the_scale_change(data):
    rows = tied_returns(500, 3)
    rows[150:, 0] *= 1e-5
    rows[290:, 2] += 3.0
    rows[230:233, 1] = np.nan
    assert max(errors_while_sliding(rows, 100, data)) < 1e-8


@pytest.mark.parametrize("squared", [False, True])
def test_sums_are_formed_anew_only_once_a_window(squared, monkeypatch):
    rows, source = tied_returns(2_000, 5, unknown=0.01), LinearMoments(5, 500, 1, squared)
    rows[:, 3] = 0.01
    form, formed = source._form, []
    monkeypatch.setattr(source, "_form", lambda: formed.append(form()))
    source.extend(rows[:500])
    for row in rows[500:]:
        source.extend(row[np.newaxis])
        source.moments()
    assert 3 <= len(formed) <= 5
