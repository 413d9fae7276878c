"""`lockstep init`."""

import shlex
from importlib.resources import files
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from lockstep.errors import UserError


def init(path: Annotated[Path, Parameter(help="The file to write.")] = Path("lockstep.toml"), /) -> None:
    """Write a commented config to start from. It never replaces a file."""
    target = path / "lockstep.toml" if path.is_dir() else path
    try:
        with target.open("xb") as file:
            file.write((files("lockstep.settings") / "starter.toml").read_bytes())
    except OSError as error:
        raise UserError(f"Cannot write {target}: {error.strerror}. Give another path.") from None
    option = f"--config {shlex.quote(str(target))}"
    print(f"Wrote {target}. Edit it, then:\n  lockstep check {option}\n  lockstep run {option}")
