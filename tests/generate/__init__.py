"""Files written from the code, so that they cannot drift from it. `make references` rewrites them."""

from deploy.grafana.generator import dashboard_files
from tests.generate import metrics, settings


def generated_files():
    """Each file's text, by its path in the project."""
    return {"docs/settings.md": settings.page(), "docs/metrics.md": metrics.page()} | dashboard_files()
