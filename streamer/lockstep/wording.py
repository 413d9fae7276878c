"""Phrases that messages and summaries share."""

from collections.abc import Mapping, Sequence


def some_of(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def printable(text: str) -> str:
    """Without control characters, by which a name in a file could drive the terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def signed_percent(change: float) -> str:
    """
    >>> [signed_percent(change) for change in (0.0123, -0.99987, 0.004)]
    ['+1.2%', '-99.99%', '+0.40%']
    """
    return f"{change:+.2%}" if 0 < abs(change) < 0.01 or change < -0.999 else f"{change:+.1%}"


def moves_in_words(moves: Mapping[str, float]) -> str:
    return ", ".join(f"{asset} {signed_percent(move)}" for asset, move in moves.items())


def sentence(text: str) -> str:
    """With a capital, and the rest as it is."""
    return text[:1].upper() + text[1:]
