"""What every dashboard has: the selectors, alerts as annotations, and links to the others."""

from collections.abc import Sequence

from grafana_foundation_sdk.builders import dashboard
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.models import dashboard as models

from deploy.grafana.generator.panels import DATASOURCE
from deploy.grafana.generator.queries import past


def selector_variable(name: str, series: str, usual: str | None = None) -> dashboard.QueryVariable:
    variable = dashboard.QueryVariable(name).label(name.capitalize()).datasource(DATASOURCE)
    variable.query(f"label_values({series}, {name})").refresh(models.VariableRefresh.ON_TIME_RANGE_CHANGED)
    return variable.current(models.VariableOption(text=usual, value=usual)) if usual else variable


def board(
    title: str,
    rows: dict[str, Sequence[Builder[models.Panel]]],
    variables: Sequence[dashboard.QueryVariable] = (),
    period: str = "30d",
) -> models.Dashboard:
    alerts = (
        dashboard.AnnotationQuery()
        .name("Alerts")
        .datasource(DATASOURCE)
        .enable(True)
        .icon_color("orange")
        .expr(past("shift_active", 'direction="up", signal!~"ica_coupling|cycles|holding"', by="signal") + " == 1")
        .title_format("{{signal}} alert")
        .tag_keys("signal")
    )
    others = dashboard.DashboardLink("Lockstep").type(models.DashboardLinkType.DASHBOARDS).tags(["lockstep"])
    built = (
        dashboard.Dashboard(f"Lockstep: {title}")
        .uid(f"lockstep-{title.lower()}")
        .tags(["lockstep"])
        .timezone("utc")
        .time(f"now-{period}", "now")
        .refresh("1m")
        .tooltip(models.DashboardCursorSync.CROSSHAIR)
        .link(others.include_vars(True))
        .annotation(alerts)
        .with_variable(dashboard.DatasourceVariable("datasource").label("Data source").type("prometheus"))
        .with_variable(selector_variable("monitor", "lockstep_monitor_ready"))
    )
    for variable in variables:
        built.with_variable(variable)
    for heading, panels in rows.items():
        built.with_row(dashboard.Row(heading))
        for panel in panels:
            built.with_panel(panel)
    return built.build()
