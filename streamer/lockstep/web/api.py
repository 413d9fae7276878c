"""The routes."""

import asyncio
from typing import Any

from aiohttp import web
from msgspec.structs import asdict
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from lockstep.snapshot.record import to_json
from lockstep.status.board import Board, MonitorStatus
from lockstep.store.store import Store
from lockstep.web.charts import chart_columns
from lockstep.web.metrics.collector import Exposition
from lockstep.web.page import render_page
from lockstep.web.picture import picture_of

_MOST_ALERTS = 10_000
_PAGE_ALERTS = 400
_PAGE_BARS = 8_760


class Api:
    def __init__(self, board: Board, store: Store) -> None:
        self._board = board
        self._store = store
        self._exposition = Exposition(board)

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/healthz", self._health),
            web.get("/readyz", self._readiness),
            web.get("/metrics", self._metrics),
            web.get("/api/monitors", self._monitors),
            web.get("/api/monitors/{name:.+}", self._snapshot),
            web.get("/api/alerts", self._alerts),
            web.get("/api/alerts/{id}", self._alert_snapshot),
            web.get("/", self._page),
            web.get("/api/page/monitors/{name:.+}", self._page_monitor),
            web.get("/api/page/moments/{id}", self._page_moment),
        ]

    async def _health(self, _: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def _readiness(self, _: web.Request) -> web.Response:
        lines = "".join(f"{_in_words(status)}\n" for status in self._board.monitors.values())
        return web.Response(text=lines, status=200 if self._board.ready else 503)

    async def _metrics(self, _: web.Request) -> web.Response:
        return web.Response(body=await self._exposition.text(), headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})

    async def _monitors(self, _: web.Request) -> web.Response:
        return _json([self._describe(status) for status in self._board.monitors.values()])

    def _describe(self, status: MonitorStatus) -> dict[str, Any]:
        snapshot = status.snapshot
        return {
            "name": status.name,
            "phase": status.phase,
            "problem": status.problem,
            "holdings_problem": status.holdings_problem,
            "time": snapshot and snapshot.time,
            # Changes with the snapshot, also when slow results arrive between bars.
            "revision": snapshot and f"{snapshot.time.timestamp()}-{id(snapshot):x}",
            "simulated": self._board.simulated,
            "feed": status.feed,
            "delivery": status.delivery,
            "mutes": [asdict(mute) | {"summary": str(mute)} for mute in status.mutes],
        }

    def _status(self, request: web.Request) -> MonitorStatus:
        if status := self._board.monitors.get(request.match_info["name"]):
            return status
        raise _failure(web.HTTPNotFound, f"no such monitor; there are {', '.join(self._board.monitors)}")

    async def _snapshot(self, request: web.Request) -> web.Response:
        status = self._status(request)
        if (snapshot := status.current) is None:
            raise _failure(web.HTTPServiceUnavailable, _in_words(status))
        return await asyncio.to_thread(_json, snapshot)

    async def _alerts(self, request: web.Request) -> web.Response:
        limit = request.query.get("limit", "100")
        if not (limit.isdecimal() and len(limit) < 10 and int(limit) <= _MOST_ALERTS):
            raise _failure(web.HTTPBadRequest, f"limit must be a whole number up to {_MOST_ALERTS}")
        return _json(await asyncio.to_thread(self._store.alerts.newest, int(limit), request.query.get("monitor")))

    async def _moment(self, request: web.Request) -> bytes:
        if moment := await asyncio.to_thread(self._store.alerts.moment, request.match_info["id"]):
            return moment
        raise _failure(web.HTTPNotFound, "no such alert")

    async def _alert_snapshot(self, request: web.Request) -> web.Response:
        return web.Response(body=await self._moment(request), content_type="application/json")

    async def _page(self, _: web.Request) -> web.Response:
        return web.Response(text=render_page(), content_type="text/html")

    async def _page_monitor(self, request: web.Request) -> web.Response:
        status = self._status(request)

        def view() -> web.Response:
            # Also a stale snapshot, which the page shows dimmed and with its time.
            return _json(
                {
                    "picture": status.snapshot and picture_of(status.snapshot),
                    "history": chart_columns(self._store.history.newest(status.series, _PAGE_BARS)),
                    "alerts": self._store.alerts.newest(_PAGE_ALERTS, status.name),
                }
            )

        return await asyncio.to_thread(view)

    async def _page_moment(self, request: web.Request) -> web.Response:
        return _json(await asyncio.to_thread(picture_of, await self._moment(request)))


def _in_words(status: MonitorStatus) -> str:
    return f"{status.name}: {status.phase}" + (f". {status.problem}" if status.problem else "")


def _json(body: Any) -> web.Response:
    return web.Response(body=to_json(body), content_type="application/json")


def _failure(kind: type[web.HTTPError], message: str) -> web.HTTPError:
    return kind(text=to_json({"error": message}).decode(), content_type="application/json")
