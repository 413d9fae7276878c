from tests.generate import generated_files
from tests.support.outside import ROOT


def test_generated_files_are_up_to_date():
    stale = [path for path, text in generated_files().items() if (ROOT / path).read_text(encoding="utf-8") != text]
    assert not stale, "run `make references`"
