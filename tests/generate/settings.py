"""docs/settings.md."""

import json
from typing import get_args, get_origin

from lockstep.settings.monitor import MonitorSettings
from lockstep.settings.root import Settings
from lockstep.settings.section import Section

INTRO = """# Settings

<!-- Written by `make references` from the settings models. -->

Settings are a TOML file, given with `--config`; `config/` has examples. Every one is optional. Monitors named in the
file replace the default ones. Paths are relative to the file.
Durations are written like `"30s"`, `"15m"`, `"1h"` or `"7d"`.
Where a monitor on minute bars has another default, it follows in brackets.
"""


def section_in(annotation):
    """The section that a field holds, and how its table's name goes on."""
    if isinstance(annotation, type) and issubclass(annotation, Section):
        return annotation, ""
    if get_origin(annotation) is dict and (inner := section_in(get_args(annotation)[1])):
        return inner[0], ".NAME"
    return None


def shown(value):
    return "none" if value is None else f"`{json.dumps(value)}`"


def tables(name, model, hourly=None, minute=None):
    if model is MonitorSettings:
        hourly, minute = model(), model.model_validate({"bar": "1m"})
    defaults = [(each or model.model_construct()).model_dump(mode="json", warnings=False) for each in (hourly, minute)]
    rows, inner = [], []
    for key, field in model.model_fields.items():
        if found := section_in(field.annotation):
            below = [] if found[1] else [getattr(each, key, None) for each in (hourly, minute)]
            inner += tables(f"{name}.{key}{found[1]}".lstrip("."), found[0], *below)
        else:
            default, other = ("required" if field.is_required() else shown(each[key]) for each in defaults)
            meaning = " ".join(field.description.split()).replace("|", "\\|")
            rows.append(f"| `{key}` | {default}{f' ({other})' if other != default else ''} | {meaning} |")
    own = [
        f"## `[{name}]`" if name else "## Top level",
        "",
        "| setting | default | meaning |",
        "|---|---|---|",
        *rows,
        "",
    ]
    return (own if rows else []) + inner


def page():
    return "\n".join([INTRO, *tables("", Settings)])
