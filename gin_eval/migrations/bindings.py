"""Recordings made when an agent's modules and the values of variables did not count.

Nothing in such a recording says what they were. So it is bound to those with which it is first
opened, in a file in its run's folder, and from then on it answers for no others.
"""

import json
from contextlib import suppress
from copy import deepcopy
from functools import partial
from pathlib import Path

from gin_eval.common.errors import RecordingError
from gin_eval.common.files import write_atomically
from gin_eval.common.json_values import json_object
from gin_eval.common.naming import digest, slug
from gin_eval.common.secret_settings import ENVIRONMENT_PREFIX, counted_value, with_variables
from gin_eval.migrations.identities import Identity, llm_configs, players_in

_loaded_agents: dict[tuple[str, str], str] = {}
"""By a player's id and the name that its code had without its modules: its name now.

A recording is looked up by a digest, which cannot be turned back into an earlier identity.
"""


def note_agent(player: str, earlier: str, current: str) -> None:
    _loaded_agents[player, earlier] = current


def bound(identity: Identity, recording: Path) -> Identity:
    """The identity that a recording stands for. `identity` itself, if it needs no binding."""
    text = json.dumps(identity)
    if ENVIRONMENT_PREFIX not in text and '"agent"' not in text:
        return identity
    folders = recording.absolute().parents
    if len(folders) < 3 or folders[1].name != slug(str(identity.get("game"))):
        return identity  # It has been taken out of its run.
    run, identity = folders[2], deepcopy(identity)
    for id, player in players_in(identity):
        if player.get("type") == "agent":
            earlier = player["agent"]
            current = _loaded_agents.get((id, earlier), earlier)
            player["agent"] = _binding(run, id, earlier, current)
        for config in llm_configs(player):
            config.update(with_variables(config, partial(_value, run, id)))
    return identity


def _value(run: Path, player: str, variable: str) -> str:
    """An unset variable stays as it is written, here as in a plan, so the two still agree."""
    value = counted_value(variable)
    return variable if value == variable else _binding(run, player, variable, value)


def _binding(run: Path, player: str, earlier: str, current: str) -> str:
    path = run / f"bound-{digest([player, earlier])}.json"
    if path.exists():
        first = json_object(path.read_bytes()).get("stands_for")
        if not isinstance(first, str):
            raise RecordingError(
                f"{path} is damaged. Restore it from a copy, or delete it if {player} is as it "
                "was when it was recorded."
            )
        return first
    if current != earlier:
        fields = {"player": player, "recorded_as": earlier, "stands_for": current}
        with suppress(OSError):  # A read-only folder still replays.
            write_atomically(path, json.dumps(fields, indent=2).encode() + b"\n")
    return current
