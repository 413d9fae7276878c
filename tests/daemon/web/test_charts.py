from lockstep.web.charts import chart_columns


def test_a_long_history_is_thinned_but_keeps_its_end_and_each_peak():
    history = ((1000 * bar, {"market_index": bar, "stress_score": 9.0 * (bar == 777)}) for bar in range(5_001))
    chart = chart_columns(history, most=100)
    assert 50 <= len(chart["time"]) <= 100
    assert chart["time"] == sorted(chart["time"]) == chart["columns"]["market_index"]
    assert chart["time"][-1] == 5_000
    assert chart["columns"]["stress_score"].count(9.0) == 1
    assert set(chart["columns"]["ica_index"]) == {None}
