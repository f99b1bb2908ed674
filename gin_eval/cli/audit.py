"""Checking a stored recording by playing it again."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gin_eval.cassettes.calls import replies_digest
from gin_eval.cassettes.format import Identity, read_cassette
from gin_eval.cassettes.spellings import current_spelling
from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.errors import RecordingError
from gin_eval.common.settings import SettingError
from gin_eval.engine.job import Job, replay
from gin_eval.engine.play import GamePlan
from gin_eval.engine.table import Table
from gin_eval.games.registry import game_type
from gin_eval.judge.job import Review
from gin_eval.judge.spec import JudgeSpec
from gin_eval.players.prompts import built_in_prompts, prompt_versions, with_own_prompts
from gin_eval.players.registry import player_spec
from gin_eval.positions.block import Block
from gin_eval.results.records import Conditions


def plan_from(identity: Identity) -> Job[Any] | None:
    """The job that an identity describes. None if it needs a user's own templates."""
    game = game_type(identity["game"])
    conditions = Conditions.model_validate(identity)
    versions = {f"v{version}": version for version in prompt_versions(game)}
    if conditions.prompts not in versions:
        return None
    prompts = built_in_prompts(game, versions[conditions.prompts])
    table = Table(identity["game"], conditions, prompts)
    players = [player_spec({"name": seat["id"], **seat}) for seat in identity["seats"]]
    if any(map(with_own_prompts, players)):
        return None
    if "positions" in identity:
        block, count = identity["positions"]["block"], identity["positions"]["count"]
        return Block(table, identity["seed"], block, count, players[0])
    first, second = players
    plan = GamePlan(table, identity["seed"], (first, second))
    if "judge" in identity:
        return Review(plan, identity["judged_seat"], JudgeSpec.model_validate(identity["judge"]))
    return plan


def audit(path: Path, plan: Job[Any] | None, store: CassetteStore) -> tuple[str, str]:
    """A sound cassette's game id and the digest of its replies. Raises GinEvalError otherwise."""
    recording = read_cassette(path, whole=True)
    try:
        plan = plan or plan_from(current_spelling(recording.identity))
    except (KeyError, SettingError, ValidationError):
        raise RecordingError(f"{path} is damaged: its identity describes no game.") from None
    if plan:
        if store.cassette(plan.stem) != path:
            raise RecordingError(f"{path} holds the game that belongs at {plan.stem}.")
        replay(plan, store)
    return recording.game_id, replies_digest(recording.calls)
