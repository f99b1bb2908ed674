"""Checking a stored recording by playing it again."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gin_eval.cassettes.calls import replies_digest
from gin_eval.cassettes.format import read_cassette
from gin_eval.cassettes.spellings import current_spelling
from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.errors import RecordingError
from gin_eval.common.settings import SettingError
from gin_eval.engine.job import Job, replay
from gin_eval.history.recordings import plan_from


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
