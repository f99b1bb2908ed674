"""Names and figures as plain text, for the sentences in results and reports."""

import math

from gin_eval.common.naming import visible


def labelled(name: str, fake: bool) -> str:
    return visible(name) + (" (fake)" if fake else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """Only none is 0.0%, and only all is 100.0%."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def dollars(usd: float | None) -> str:
    """Small sums keep two significant digits, so that nothing paid for looks free."""
    if usd is None:
        return "unknown"
    if usd == 0:
        return "$0"
    return f"${usd:,.{max(2, 1 - math.floor(math.log10(abs(usd))))}f}"


def spending(known_usd: float | None, unconfirmed_usd: float) -> str:
    known = "an unknown sum" if known_usd is None else dollars(known_usd)
    if not unconfirmed_usd:
        return known
    return f"{known}, and up to {dollars(unconfirmed_usd)} more on calls that gave no bill"
