"""Keeps each monitor's status up with the user's mutes."""

import asyncio
from pathlib import Path

import structlog

from lockstep.errors import UserError
from lockstep.status.board import Board
from lockstep.status.mutes import in_force
from lockstep.store.mutes import read_mutes

_POLL_SECONDS = 0.5

log = structlog.get_logger()


class MuteReader:
    def __init__(self, folder: Path, board: Board) -> None:
        """It reads them at once, so that no notice slips out as the daemon starts."""
        self._folder, self._board = folder, board
        self._said: list[str] = []
        self._read()

    async def run(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            await asyncio.to_thread(self._read)

    def _read(self) -> None:
        try:
            mutes = in_force(read_mutes(self._folder), self._board.clock.now())
            lines = list(map(str, mutes))
        except UserError as error:
            mutes, lines = [], [str(error)]
        for name, status in self._board.monitors.items():
            status.mutes = [mute for mute in mutes if mute.is_for(name)]
        if lines != self._said:
            self._said = lines
            log.warning(" ".join(lines) or "Nothing is muted any more.")
