"""Warnings that the records give cause for: the model, the reader and the time limits."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any

from gin_eval.common.naming import visible
from gin_eval.common.phrases import counted, labelled
from gin_eval.results.usage import Usage, total_usage
from gin_eval.results.work import Observation, Work
from gin_eval.stats.matchups import MatchupGames
from gin_eval.stats.standings import Standings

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

Parts = Sequence[Observation]
"""One player's."""


def record_warnings(work: Work) -> list[str]:
    by_player = defaultdict(list)
    asked = [each for each in work.observations() if each.usage.calls]
    for each in asked:
        by_player[each.player].append(each)
    warnings = []
    for name, parts in sorted(by_player.items()):
        player = labelled(name, any(part.usage.fake for part in parts))
        for check in (_changed_model, _other_model, _late):
            warning = check(player, parts)
            if warning:
                warnings.append(warning)
    return warnings + mixed_readers(total_usage(each.usage for each in asked))


def repeat_warnings(played: Sequence[MatchupGames], fakes: Set[str]) -> list[str]:
    warnings = []
    for matchup in played:
        # Bots cost nothing and are often meant to repeat themselves.
        if not matchup.repeats or matchup.between_bots:
            continue
        first, second = (labelled(name, name in fakes) for name in matchup.players)
        pairs = counted(len(matchup.pairs) + len(matchup.repeats), "pair")
        warnings.append(
            f"{first} against {second}: {len(matchup.repeats):,} of {pairs} repeated an earlier "
            "one move for move. Identical transcripts count once, though all were paid for. "
            "Raise the temperature, or choose an opponent that varies."
        )
    return warnings


def anchor_warnings(standings: Standings) -> list[str]:
    warnings = []
    for name in standings.unused_anchors():
        reason = "another file's anchor" if name in standings.ratings else "without a game here"
        warnings.append(f"The anchor is {standings.anchor}, and not {name}, which is {reason}.")
    return warnings


def mixed_readers(usage: Usage) -> list[str]:
    """A warning, if the replies that are compared were not all read by the same rule."""
    versions = usage.readers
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
    others = []
    for name in _reported(parts):
        if not any(_serves(name, wanted) for wanted in asked):
            others.append(name)
    if not others:
        return None
    return (
        f"{player} asked for {_listed(asked)}, but its provider reported {_listed(others)}. "
        "A retired name can be redirected, at another price. Check `model` and `price`, and set "
        "`revision` to keep one model's results apart from another's."
    )


def _late(player: str, parts: Parts) -> str | None:
    # A record does not say which failure ended a decision, hence "may".
    late = [part for part in parts if part.usage.failures.get("timeout") and part.given_up]
    if not late:
        return None
    units = " and ".join(sorted({f"{part.unit}s" for part in parts}))
    timeouts = sum(part.usage.failures["timeout"] for part in late)
    return (
        f"Time limits may have decided {len(late):,} of the {len(parts):,} {units} of {player}: in "
        f"them {counted(timeouts, 'call')} ran out of time, and it gave up "
        f"{counted(sum(part.given_up for part in late), 'decision')}. To measure its play and not "
        "its speed, raise the limits in `harness_config`, which records it afresh."
    )


def _asked(parts: Parts) -> list[str]:
    names: set[str] = set()
    for part in parts:
        names.update(_models_in(part.settings))
    return sorted(names)


def _models_in(settings: Mapping[str, Any]) -> Iterator[str]:
    """A model's own, an ensemble's members' and an agent's."""
    name = settings.get("llm_config", {}).get("model")
    if name:
        yield name
    members, models = settings.get("members", []), settings.get("models", {})
    # A player from another package may mean something else by these keys.
    for inner in [*members, *(models.values() if "agent" in settings else [])]:
        if isinstance(inner, dict):
            yield from _models_in(inner)


def _reported(parts: Parts) -> list[str]:
    """One spelling of each: the same model is reported with and without its provider."""
    reported = total_usage(part.usage for part in parts).reported_models
    names = sorted(reported, key=len, reverse=True)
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
