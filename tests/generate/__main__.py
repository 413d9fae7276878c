from tests.generate import generated_files
from tests.support.outside import ROOT

if __name__ == "__main__":
    for path, text in generated_files().items():
        (ROOT / path).write_text(text, encoding="utf-8")
