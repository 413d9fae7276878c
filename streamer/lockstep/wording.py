"""Phrases that messages and summaries share."""

import math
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
    change = max(change, -0.9999) if change > -1 else change
    return f"{change:+.2%}" if 0 < abs(change) < 0.01 or change < -0.999 else f"{change:+.1%}"


def moves_in_words(moves: Mapping[str, float]) -> str:
    return ", ".join(f"{asset} {signed_percent(move)}" for asset, move in moves.items())


def sentence(text: str) -> str:
    """With a capital, and the rest as it is."""
    return text[:1].upper() + text[1:]


def figure(number: float, least_digits: int = 4) -> str:
    """Whole units from a thousand, and else enough decimals to show something.

    >>> [figure(number) for number in (12_345.6, 48.5, -0.35, 0.000_012_34, 0.0)]
    ['12,346', '48.5', '-0.35', '0.00001234', '0']
    """
    decimals = max(least_digits - 1 - math.floor(math.log10(abs(number))), 0) if number else 0
    text = f"{number + 0.0:,.{min(decimals, 12)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def money(amount: float, currency: str, signed: bool = False) -> str:
    """
    >>> money(-1_234.5, "USDT"), money(48.5, "EUR", signed=True), money(0.123_456, "BTC")
    ('-1,234 USDT', '+48.50 EUR', '0.1235 BTC')
    """
    return f"{amount_in_words(amount, signed)} {currency}"


def amount_in_words(amount: float, signed: bool = False) -> str:
    amount = round(amount, 8) + 0.0
    text = f"{amount:,.2f}" if 10 <= abs(amount) < 1_000 else figure(amount)
    return "+" * (signed and amount > 0) + text
