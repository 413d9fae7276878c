"""Price files written in the manner of each vendor, from made-up candles."""

from datetime import timedelta, timezone

import numpy as np

from lockstep.files.hints import Hints
from lockstep.files.read import read_files
from lockstep.times import HOUR, to_datetime
from tests.support.markets import START


class Candles:
    """Rows of (time, open, high, low, close, volume), with prices in the thousands and two decimals."""

    def __init__(self, count=40, bar=HOUR, start=START, seed=0, price=42_000):
        random = np.random.default_rng(seed)
        path = np.round(price * np.exp(np.cumsum(0.004 * random.standard_normal(count + 1))), 2)
        self.times = (start + bar * np.arange(count)).tolist()
        self.closes = path[1:].tolist()
        self.volumes = np.round(random.uniform(10, 900, count), 2).tolist()
        self.rows = [
            (time, first, round(max(first, last) + 7.5, 2), round(min(first, last) - 4.25, 2), last, volume)
            for time, first, last, volume in zip(self.times, path.tolist(), self.closes, self.volumes, strict=False)
        ]

    def text(self, header, line, newest_first=False):
        """`line` is a format string over t (ms), s (seconds), d (datetime), tokyo, o, h, l, c, v and q (value)."""
        lines = [
            line.format(
                t=time,
                s=time // 1000,
                d=to_datetime(time),
                tokyo=to_datetime(time).astimezone(timezone(timedelta(hours=9))).isoformat(),
                o=first,
                h=high,
                l=low,
                c=close,
                v=volume,
                q=round(volume * close),
            )
            for time, first, high, low, close, volume in self.rows
        ]
        return "\n".join(([header] if header else []) + (lines[::-1] if newest_first else lines)) + "\n"


def write(folder, files):
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return [folder / name for name in files]


def read(folder, files, levels=(), **hints):
    """What is understood of these files, or of this one text."""
    return read_files(
        write(folder, files if isinstance(files, dict) else {"prices.csv": files}), Hints(**hints), levels
    )


def closes_of(panel):
    """By asset, the closes that are known, by time."""
    return {
        asset: {
            time: close for time, close in zip(panel.times.tolist(), column.tolist(), strict=True) if close == close
        }
        for asset, column in zip(panel.assets, panel.closes.T, strict=True)
    }
