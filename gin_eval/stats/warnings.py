"""Warnings that the records give cause for: which model played, and whether time decided."""

import re
from collections import defaultdict
from collections.abc import Iterable

from gin_eval.common.naming import visible
from gin_eval.common.phrases import counted, labelled
from gin_eval.results.records import GameRecord, SeatRecord

# What providers add to a name without meaning another model.
_DECORATIONS = re.compile(
    r"""
      ^(?:[a-z-]+\.)+(?=[a-z])         # Bedrock's region and vendor: us.anthropic.
    | (?:-v\d+)?:\d+$                  # Bedrock's version: -v1:0
    | :[a-z]+$ | \.gguf$               # a router's variant, or a file: :free
    | [-@](?:\d{4}-)?\d\d-\d\d(?!\w)   # a date: -2025-12-11, -05-06
    | -\d\d-\d{4}(?!\w)                # a month: -09-2025
    | [-@]\d{3,}(?!\w)                 # a snapshot: -20260205, -0201, -001
    | -(?:latest|preview)(?!\w)
    """,
    re.VERBOSE,
)
# Here the name asked for is the user's label, or leaves the choice of model to the provider.
_NOT_A_MODELS_NAME = re.compile(r"^(azure|litellm_proxy)/|arn:|/auto$")


def record_warnings(records: Iterable[GameRecord]) -> list[str]:
    seats_by_player = defaultdict(list)
    for record in records:
        for name, seat in zip(record.players, record.seats, strict=True):
            if seat.calls:
                seats_by_player[name].append(seat)
    warnings = []
    for name, seats in sorted(seats_by_player.items()):
        player = labelled(name, any(seat.fake for seat in seats))
        for check in (_changed_model, _other_model, _time_limits):
            if warning := check(player, seats):
                warnings.append(warning)
    return warnings


def _changed_model(player: str, seats: list[SeatRecord]) -> str | None:
    reported = _reported(seats)
    # An ensemble reports a model for each member.
    if len(reported) <= max(len(_asked(seats)), 1):
        return None
    return (
        f"The model behind {player} changed: its provider reported {_listed(reported)}, and its "
        "results mix them. Give the player a new `revision` to play all its games afresh; the "
        "old recordings are kept."
    )


def _other_model(player: str, seats: list[SeatRecord]) -> str | None:
    asked = _asked(seats)
    if not asked or any(_NOT_A_MODELS_NAME.search(name) for name in asked):
        return None
    others = [name for name in _reported(seats) if not any(_serves(name, a) for a in asked)]
    if not others:
        return None
    return (
        f"{player} asked for {_listed(asked)}, but its provider reported {_listed(others)}. "
        "A retired name can be redirected, at another price. Check `model` and `price`, and set "
        "`revision` to keep one model's games apart from another's."
    )


def _time_limits(player: str, seats: list[SeatRecord]) -> str | None:
    # A record does not say which failure ended a decision, hence "may".
    late = [seat for seat in seats if seat.failures.get("timeout") and seat.given_up]
    if not late:
        return None
    timeouts = sum(seat.failures["timeout"] for seat in late)
    return (
        f"Time limits may have decided {len(late):,} of the {counted(len(seats), 'game')} of "
        f"{player}: in them {counted(timeouts, 'call')} ran out of time, and it gave up "
        f"{counted(sum(seat.given_up for seat in late), 'decision')}. To measure its play and not "
        "its speed, raise the limits in `harness_config`, which plays its games afresh."
    )


def _asked(seats: list[SeatRecord]) -> list[str]:
    names = set()
    for seat in seats:
        for settings in seat.settings.get("members", [seat.settings]):
            if name := settings.get("llm_config", {}).get("model"):
                names.add(name)
    return sorted(names)


def _reported(seats: list[SeatRecord]) -> list[str]:
    """One spelling of each: the same model is reported with and without its provider."""
    names = sorted({name for seat in seats for name in seat.reported_models}, key=len, reverse=True)
    return sorted({_bare(name): name for name in names}.values())


def _serves(reported: str, asked: str) -> bool:
    (words, version), (asked_words, asked_version) = _parts(reported), _parts(asked)
    if asked.endswith("-latest") and not asked_version:
        return asked_words <= words
    return (words, version) == (asked_words, asked_version)


def _parts(name: str) -> tuple[set[str], list[str]]:
    """Its words and its numbers, since claude-4.6-opus is claude-opus-4-6."""
    plain = _DECORATIONS.sub("", _bare(name))
    return set(re.findall(r"[a-z]+", plain)), re.findall(r"\d+", plain)


def _bare(name: str) -> str:
    return name.rpartition("/")[2].lower()


def _listed(names: list[str]) -> str:
    return " and ".join(map(visible, names))
