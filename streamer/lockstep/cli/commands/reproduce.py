"""`lockstep reproduce`."""

from importlib import import_module
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from lockstep.cli.file_options import From, To, period
from lockstep.cli.options import Config
from lockstep.errors import UserError


def reproduce(
    paper: Annotated[Literal["networks", "coupling", "trees", "nonlinear"], Parameter(help="Whose paper.")],
    /,
    *files: Annotated[Path, Parameter(help="Prices for the empirical tables. Without them only simulations run.")],
    out: Annotated[Path, Parameter(help="A new or empty folder for results.md and the figures.")],
    quick: Annotated[bool, Parameter(help="Few repetitions: enough to see it work, too few to quote.")] = False,
    config: Config = None,
    start: From = None,
    end: To = None,
) -> None:
    """Run the experiments of the paper behind an engine."""
    from threadpoolctl import threadpool_limits

    from lockstep.files.read import read_files
    from lockstep.offline.folder import make_empty_folder
    from lockstep.settings.root import load_settings

    try:
        from lockstep.reproduce.study import Study

        experiments = import_module(f"lockstep.reproduce.{paper}")
    except ModuleNotFoundError as error:
        raise UserError(f"This needs {error.name}. In your clone: pip install -e '.[papers]'") from None
    settings = load_settings(config)
    prices = read_files(files).panel.between(*period(start, end)) if files else None
    make_empty_folder(out)
    with threadpool_limits(1):
        experiments.run(Study(out, settings, prices, quick))
