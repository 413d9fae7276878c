"""The routes."""

import asyncio
from typing import Any

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST

from lockstep.board import Board, MonitorStatus
from lockstep.snapshot.record import to_json
from lockstep.store.store import Store
from lockstep.web.metrics.collector import exposition

_MOST_ALERTS = 10_000


class Api:
    def __init__(self, board: Board, store: Store) -> None:
        self._board = board
        self._store = store

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/healthz", self._health),
            web.get("/readyz", self._readiness),
            web.get("/metrics", self._metrics),
            web.get("/api/monitors", self._monitors),
            web.get("/api/monitors/{name}", self._snapshot),
            web.get("/api/alerts", self._alerts),
        ]

    async def _health(self, _: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def _readiness(self, _: web.Request) -> web.Response:
        lines = "".join(f"{_in_words(status)}\n" for status in self._board.monitors.values())
        return web.Response(text=lines, status=200 if self._board.ready else 503)

    async def _metrics(self, _: web.Request) -> web.Response:
        return web.Response(body=exposition(self._board), headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def _monitors(self, _: web.Request) -> web.Response:
        return _json(
            [
                {
                    "name": status.name,
                    "phase": status.phase,
                    "problem": status.problem,
                    "time": status.snapshot and status.snapshot.time,
                    "simulated": self._board.simulated,
                }
                for status in self._board.monitors.values()
            ]
        )

    async def _snapshot(self, request: web.Request) -> web.Response:
        status = self._board.monitors.get(request.match_info["name"])
        if status is None:
            return _json({"error": "no such monitor", "monitors": list(self._board.monitors)}, 404)
        if (snapshot := status.current) is None:
            return _json({"error": _in_words(status)}, 503)
        return web.Response(body=await asyncio.to_thread(to_json, snapshot), content_type="application/json")

    async def _alerts(self, request: web.Request) -> web.Response:
        limit = request.query.get("limit", "100")
        if not (limit.isdecimal() and len(limit) < 10 and int(limit) <= _MOST_ALERTS):
            return _json({"error": f"limit must be a whole number up to {_MOST_ALERTS}"}, 400)
        return _json(await asyncio.to_thread(self._store.alerts.newest, int(limit), request.query.get("monitor")))


def _in_words(status: MonitorStatus) -> str:
    return f"{status.name}: {status.phase}" + (f". {status.problem}" if status.problem else "")


def _json(body: Any, status: int = 200) -> web.Response:
    return web.Response(body=to_json(body), status=status, content_type="application/json")
