"""The page as one self-contained HTML file. Live, it fetches its data; as a report, the data is inside it."""

import base64
import json
import secrets
from functools import cache
from pathlib import Path
from string import Template
from typing import Any

from lockstep.snapshot.record import to_json

_STATIC = Path(__file__).with_name("static")


def render_page(report: dict[str, Any] | None = None) -> str:
    # The page's policy runs only scripts that carry this, and lets it fetch only from its own address.
    nonce = secrets.token_urlsafe(16)
    # Inside a script element only "<" can end the data early.
    data = to_json(report).decode().replace("<", "\\u003c")
    return Template(_read("page.html")).substitute(_assets(), nonce=nonce, data=data)


@cache
def _assets() -> dict[str, str]:
    modules = {
        f"lockstep/{path.stem}": "data:text/javascript;base64," + base64.b64encode(path.read_bytes()).decode()
        for path in sorted((_STATIC / "scripts").glob("*.js"))
    }
    libraries = (("cytoscape.LICENSE", "cytoscape.min.js"), ("uPlot.LICENSE", "uPlot.iife.min.js"))
    return {
        "styles": _read("vendor/uPlot.min.css") + _read("page.css"),
        "libraries": "".join(
            f"/*\n{_read(f'vendor/{licence}')}*/\n{_read(f'vendor/{code}')};\n" for licence, code in libraries
        ),
        "modules": json.dumps({"imports": modules}),
    }


def _read(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")
