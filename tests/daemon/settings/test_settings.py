import pytest

from lockstep.errors import UserError
from lockstep.settings import section
from lockstep.settings.root import load_settings
from lockstep_core import engine
from tests.support.outside import ROOT


def load(tmp_path, text):
    (tmp_path / "lockstep.toml").write_text(text, encoding="utf-8")
    return load_settings(tmp_path / "lockstep.toml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "[monitors.a.networks]\nwindw = 5",
            r"monitors.a.networks: there is no setting 'windw'; did you mean 'window'",
        ),
        ("[monitors.a.networks]\nwindow = 200000", "monitors.a.networks.window: .* 100000"),
        ("[monitors.a]\nbar = 'hourly'", "'hourly' is not a duration"),
        ("[http]\nport = 'eighty'", "http.port: .*integer"),
        ("[http\nport = 1", "not valid TOML.*line 1"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        load(tmp_path, text)


def test_defaults_follow_the_bar_length_and_paths_the_file(tmp_path):
    settings = load(tmp_path, "\ufeff[store]\ndata_dir = 'here'\n[monitors.a]\nbar = '5m'\n[monitors.b]\nbar = '1d'")
    assert [monitor.networks.window for monitor in settings.monitors.values()] == [720, 8_760]
    assert settings.store.data_dir == tmp_path / "here"


@pytest.mark.parametrize("path", sorted((ROOT / "config").glob("*.toml")), ids=lambda path: path.name)
def test_the_examples_load(path):
    assert load_settings(path).monitors


def test_limits_are_the_cores():
    assert (section.MAX_ASSETS, section.MAX_WINDOW) == (engine.MAX_ASSETS, engine.MAX_WINDOW)
