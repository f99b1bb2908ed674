"""Warnings that the records give cause for: the model, the reader and the time limits."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from gin_eval.common.naming import visible
from gin_eval.common.phrases import counted, labelled
from gin_eval.results.positions import Answer
from gin_eval.results.records import FIRST_READER, GameRecord, SeatRecord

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

Parts = Sequence[SeatRecord | Answer]
"""One player's part in each of some games and positions."""


def record_warnings(records: Iterable[GameRecord], answers: Iterable[Answer] = ()) -> list[str]:
    parts_by_player: dict[str, list[SeatRecord | Answer]] = defaultdict(list)
    for record in records:
        for name, seat in zip(record.players, record.seats, strict=True):
            if seat.calls:
                parts_by_player[name].append(seat)
    for answer in answers:
        if answer.calls:
            parts_by_player[answer.player].append(answer)
    warnings = []
    for name, parts in sorted(parts_by_player.items()):
        player = labelled(name, any(part.fake for part in parts))
        for check in (_changed_model, _other_model, _late_in_games, _late_in_positions):
            if warning := check(player, parts):
                warnings.append(warning)
    return warnings + mixed_readers(chain.from_iterable(parts_by_player.values()))


def mixed_readers(parts: Iterable[SeatRecord | Answer]) -> list[str]:
    """A warning, if the replies that are compared were not all read by the same rule."""
    versions: set[int] = set()
    for part in parts:
        if part.readers is not None:
            versions.update(part.readers)
        elif part.calls and not (isinstance(part, SeatRecord) and part.is_person):
            versions.add(FIRST_READER)
    if len(versions) < 2:
        return []
    return [
        f"These results mix replies read by versions {' and '.join(map(str, sorted(versions)))} "
        "of gin-eval's reader, which differ on some replies that hold prose. To compare like "
        "with like, record the older ones afresh, under a new `revision` or --gin-run name."
    ]


def _changed_model(player: str, parts: Parts) -> str | None:
    reported = _reported(parts)
    # An ensemble or an agent may ask several models.
    if len(reported) <= max(len(_asked(parts)), 1):
        return None
    return (
        f"The model behind {player} changed: its provider reported {_listed(reported)}, and its "
        "results mix them. Give the player a new `revision` to record it afresh; the "
        "old recordings are kept."
    )


def _other_model(player: str, parts: Parts) -> str | None:
    asked = _asked(parts)
    if not asked or any(_NOT_A_MODELS_NAME.search(name) for name in asked):
        return None
    others = [name for name in _reported(parts) if not any(_serves(name, a) for a in asked)]
    if not others:
        return None
    return (
        f"{player} asked for {_listed(asked)}, but its provider reported {_listed(others)}. "
        "A retired name can be redirected, at another price. Check `model` and `price`, and set "
        "`revision` to keep one model's results apart from another's."
    )


def _late_in_games(player: str, parts: Parts) -> str | None:
    seats = [part for part in parts if isinstance(part, SeatRecord)]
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


def _late_in_positions(player: str, parts: Parts) -> str | None:
    answers = [part for part in parts if isinstance(part, Answer)]
    late = sum(bool(answer.failures.get("timeout")) and answer.given_up for answer in answers)
    if not late:
        return None
    return (
        f"Time limits may have decided {late:,} of the {counted(len(answers), 'answer')} of "
        f"{player}, which count as given up. To measure its play and not its speed, raise the "
        "limits in `harness_config`, which asks its positions afresh."
    )


def _asked(parts: Parts) -> list[str]:
    return sorted({name for part in parts for name in _models_in(part.settings)})


def _models_in(settings: Mapping[str, Any]) -> Iterator[str]:
    """A model's own, an ensemble's members' and an agent's."""
    if name := settings.get("llm_config", {}).get("model"):
        yield name
    members, models = settings.get("members", []), settings.get("models", {})
    # A player from another package may mean something else by these keys.
    for inner in [*members, *(models.values() if "agent" in settings else [])]:
        if isinstance(inner, dict):
            yield from _models_in(inner)


def _reported(parts: Parts) -> list[str]:
    """One spelling of each: the same model is reported with and without its provider."""
    names = sorted({name for part in parts for name in part.reported_models}, key=len, reverse=True)
    return sorted({_bare(name): name for name in names}.values())


def _serves(reported: str, asked: str) -> bool:
    (words, version), (asked_words, asked_version) = _pieces(reported), _pieces(asked)
    if asked.endswith("-latest") and not asked_version:
        return asked_words <= words
    return (words, version) == (asked_words, asked_version)


def _pieces(name: str) -> tuple[set[str], list[str]]:
    """Its words and its numbers, since claude-4.6-opus is claude-opus-4-6."""
    plain = _DECORATIONS.sub("", _bare(name))
    return set(re.findall(r"[a-z]+", plain)), re.findall(r"\d+", plain)


def _bare(name: str) -> str:
    return name.rpartition("/")[2].lower()


def _listed(names: list[str]) -> str:
    return " and ".join(map(visible, names))
