"""Asking a running daemon how it is doing, and showing the answer."""

import json
import sys
from http.client import HTTPException
from ipaddress import ip_address
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener

from rich.console import Console

from lockstep.cli.summary.layout import table
from lockstep.errors import UserError
from lockstep.settings.http import TOKEN_VARIABLE, HttpSettings
from lockstep.wording import printable, some_of


def ask_daemon(settings: HttpSettings) -> list[dict[str, Any]]:
    """Each monitor as `/api/monitors` has it, with what its snapshot says of assets and alerts."""
    host = settings.host
    if host.is_unspecified:
        host = ip_address("127.0.0.1" if host.version == 4 else "::1")
    url = f"http://{host if host.version == 4 else f'[{host}]'}:{settings.port}"

    def get(path: str) -> Any:
        request = Request(url + path)
        if settings.token:
            request.add_unredirected_header("Authorization", f"Bearer {settings.token.get_secret_value()}")
        # No proxy, which would be shown the token.
        with build_opener(ProxyHandler({})).open(request, timeout=10) as reply:
            return json.load(reply)

    try:
        return [
            monitor | (_digest(get(f"/api/monitors/{quote(monitor['name'])}")) if monitor["phase"] == "live" else {})
            for monitor in get("/api/monitors")
        ]
    except (OSError, HTTPException, ValueError) as error:
        if isinstance(error, HTTPError) and error.code == 401:
            raise UserError(f"The daemon at {url} wants its token. Put it in {TOKEN_VARIABLE}.") from None
        sys.exit(f"lockstep: No daemon answers at {url}. Start one with `lockstep run`, or give its --port.")


def _digest(snapshot: dict[str, Any]) -> dict[str, Any]:
    signals, positions = snapshot.get("signals", {}), (snapshot.get("book") or {}).get("positions", ())
    old = {each["asset"]: each["price_note"] for each in positions if each["price_note"]}
    firing = [f"{name} {key}" for name in signals for key, alarm in signals[name]["alarms"].items() if alarm["active"]]
    return {"firing": firing, "old_prices": old} | {key: snapshot[key] for key in ("assets", "excluded", "unavailable")}


def print_status(monitors: list[dict[str, Any]]) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    header = ("monitor", "phase", "newest bar", "lag", "assets", "firing")
    console.print(table(header, ([printable(cell) for cell in _row(monitor)] for monitor in monitors), numbers=False))
    for monitor in monitors:
        for note in _notes(monitor):
            console.print(printable(f"{monitor['name']}: {note}"), soft_wrap=True)


def _row(monitor: dict[str, Any]) -> list[str]:
    lag, live = monitor["feed"]["lag_seconds"], "assets" in monitor
    return [
        monitor["name"],
        monitor["phase"] + (" (simulated)" if monitor["simulated"] else ""),
        monitor["time"] or "none",
        "" if lag is None else f"{lag:,.0f} s",
        str(len(monitor["assets"])) if live else "",
        (", ".join(monitor["firing"]) or "nothing") if live else "",
    ]


def _notes(monitor: dict[str, Any]) -> list[str]:
    notes = [problem for key in ("problem", "holdings_problem") if (problem := monitor.get(key))]
    notes += [mute["summary"] for mute in monitor["mutes"]]
    notes += [f"the price of {asset} is {note}" for asset, note in monitor.get("old_prices", {}).items()]
    excluded = monitor.get("excluded", {})
    for reason in dict.fromkeys(excluded.values()):
        notes.append(f"left out, {reason}: {some_of([asset for asset in excluded if excluded[asset] == reason])}")
    troubles = {name: f"{each['state']}: {each['reason']}" for name, each in monitor.get("unavailable", {}).items()}
    for trouble in dict.fromkeys(troubles.values()):
        notes.append(f"{some_of([name for name in troubles if troubles[name] == trouble], 3)} {trouble}")
    for receiver, health in monitor["delivery"].items():
        if health["problem"] or health["pending"]:
            notes.append(f"{health['pending']} alerts wait for {receiver}. {health['problem'] or ''}")
    counts = {
        key: monitor["feed"][key] for key in ("errors", "gaps", "revisions", "rejected", "repaired", "reconnects")
    }
    counts |= {f"{reason} trades": count for reason, count in monitor["feed"]["dropped"].items()}
    if any(counts.values()):
        notes.append("since it started, " + ", ".join(f"{name} {count:,}" for name, count in counts.items() if count))
    return notes
