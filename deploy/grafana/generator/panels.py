"""The kinds of panel. Each takes a title, a sentence on how to read it, and queries by legend."""

from typing import TypeVar

from grafana_foundation_sdk.builders import (
    bargauge,
    common,
    dashboard,
    nodegraph,
    prometheus,
    stat,
    statetimeline,
    table,
    timeseries,
)
from grafana_foundation_sdk.models import common as kinds
from grafana_foundation_sdk.models import dashboard as models
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

from deploy.grafana.generator.queries import copied

DATASOURCE = kinds.DataSourceRef(type_val="prometheus", uid="${datasource}")

Panel = TypeVar(
    "Panel", stat.Panel, timeseries.Panel, bargauge.Panel, statetimeline.Panel, table.Panel, nodegraph.Panel
)
States = dict[int, tuple[str, str]]


def _framed(panel: Panel, title: str, how_to_read: str, width: int, height: int) -> Panel:
    return panel.title(title).description(how_to_read).datasource(DATASOURCE).span(width).height(height)


def _asking(panel: Panel, queries: dict[str, str], instant: bool) -> Panel:
    for letter, (legend, expression) in zip("ABCDEFGH", queries.items(), strict=False):
        query = prometheus.Dataquery().ref_id(letter).expr(expression).legend_format(legend)
        panel.with_target(query.instant() if instant else query.range())
    return panel


def _rows(name: str, expression: str) -> prometheus.Dataquery:
    return prometheus.Dataquery().ref_id(name).expr(expression).format(PromQueryFormat.TABLE).instant()


def _plain_colour() -> dashboard.FieldColor:
    return dashboard.FieldColor().mode(models.FieldColorModeId.FIXED).fixed_color("blue")


def _last_value() -> common.ReduceDataOptions:
    return common.ReduceDataOptions().calcs(["lastNotNull"])


def _in_words(states: States) -> list[models.ValueMapping]:
    words = {str(value): models.ValueMappingResult(text=text, color=colour) for value, (text, colour) in states.items()}
    return [models.ValueMap(options=words)]


def number(title: str, how_to_read: str, queries: dict[str, str], unit: str = "none", width: int = 4) -> stat.Panel:
    panel = _asking(_framed(stat.Panel(), title, how_to_read, width, 4), queries, instant=True)
    panel.reduce_options(_last_value())
    return panel.unit(unit).color_scheme(_plain_colour()).graph_mode(kinds.BigValueGraphMode.NONE).no_value("no data")


def state(title: str, how_to_read: str, query: str, states: States, width: int = 4) -> stat.Panel:
    panel = number(title, how_to_read, {title: query}, width=width).mappings(_in_words(states))
    grey = dashboard.FieldColor().mode(models.FieldColorModeId.FIXED).fixed_color("gray")
    return panel.color_scheme(grey).color_mode(kinds.BigValueColorMode.BACKGROUND)


def chart(
    title: str, how_to_read: str, queries: dict[str, str], unit: str = "none", width: int = 12, guides: int = 0
) -> timeseries.Panel:
    """The last `guides` queries are thresholds, bands or chance levels, and are dashed."""
    panel = _asking(_framed(timeseries.Panel(), title, how_to_read, width, 8), queries, instant=False)
    for letter in "ABCDEFGH"[len(queries) - guides : len(queries)]:
        dashes = models.DynamicConfigValue(id_val="custom.lineStyle", value={"fill": "dash", "dash": [6, 6]})
        panel.override_by_query(letter, [dashes])
    legend = common.VizLegendOptions().show_legend(True).display_mode(kinds.LegendDisplayMode.LIST)
    tooltip = common.VizTooltipOptions().mode(kinds.TooltipDisplayMode.MULTI)
    return panel.unit(unit).legend(legend).tooltip(tooltip).show_points(kinds.VisibilityMode.NEVER)


def bars(title: str, how_to_read: str, queries: dict[str, str], unit: str = "none", width: int = 8) -> bargauge.Panel:
    panel = _asking(_framed(bargauge.Panel(), title, how_to_read, width, 8), queries, instant=True)
    panel.orientation(kinds.VizOrientation.HORIZONTAL).display_mode(kinds.BarGaugeDisplayMode.BASIC)
    return panel.unit(unit).color_scheme(_plain_colour()).reduce_options(_last_value())


def timeline(title: str, how_to_read: str, queries: dict[str, str], states: States) -> statetimeline.Panel:
    panel = _asking(_framed(statetimeline.Panel(), title, how_to_read, 24, 6), queries, instant=False)
    return panel.mappings(_in_words(states)).color_scheme(_plain_colour()).show_value(kinds.VisibilityMode.NEVER)


def listing(title: str, how_to_read: str, query: str, value: str | None, width: int = 8) -> table.Panel:
    """A row for each series. `value` heads the column of numbers; without it that column is hidden."""
    columns = {"excludeByName": {"Time": True, "Value": value is None}, "renameByName": {"Value": value or ""}}
    panel = _framed(table.Panel(), title, how_to_read, width, 8).with_target(_rows("A", query)).no_value("none")
    return panel.with_transformation(models.DataTransformerConfig(id_val="organize", options=columns))


def graph(title: str, how_to_read: str, nodes: str, edges: str, thickness: float) -> nodegraph.Panel:
    """`nodes` has the label `id`, and `edges` has `source` and `target`. `thickness` scales value to width."""
    panel = _framed(nodegraph.Panel(), title, how_to_read, 16, 16)
    panel.with_target(_rows("nodes", copied(nodes, "title", "id")))
    panel.with_target(_rows("edges", copied(edges, "id", "source", "target")))
    # The panel reads fields by their real names, which renaming leaves alone, so the value is copied.
    as_mainstat = {"mode": "reduceRow", "reduce": {"reducer": "lastNotNull"}, "alias": "mainstat"}
    as_thickness = {
        "mode": "binary",
        "binary": {
            "left": {"matcher": {"id": "byName", "options": "mainstat"}},
            "operator": "*",
            "right": {"fixed": str(thickness)},
        },
        "alias": "thickness",
    }
    for frame, options in (("nodes", as_mainstat), ("edges", as_mainstat), ("edges", as_thickness)):
        only = models.MatcherConfig(id_val="byRefId", options=frame)
        panel.with_transformation(
            models.DataTransformerConfig(id_val="calculateField", filter_val=only, options=options)
        )
    # The SDK lacks this option, and the default layout is for graphs without cycles.
    panel.build().options = {"layoutAlgorithm": "force"}
    return panel
