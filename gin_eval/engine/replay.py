"""Playing a game without calling anyone: between bots, or from its cassette."""

import asyncio

from gin_eval.cassettes.format import Recording, read_cassette
from gin_eval.cassettes.playback import Playback
from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.errors import RecordingError
from gin_eval.engine.loop import PlayedGame, play
from gin_eval.engine.plan import GamePlan
from gin_eval.games.protocol import IllegalActionError


def replay(plan: GamePlan, store: CassetteStore) -> PlayedGame:
    if plan.needs_recording(store):
        raise store.missing(plan.identity)
    plan = plan.as_recorded(store)
    path = store.cassette(plan.stem)
    recording = (
        read_cassette(path) if plan.is_recorded else Recording(identity=plan.identity, calls=[])
    )
    playback = Playback(path, recording, plan.identity)
    try:
        played = asyncio.run(play(plan, playback.ask, playback.ask_person))
    except IllegalActionError as error:
        if not plan.is_recorded:
            raise
        raise RecordingError(f"{path} led to a move that is not legal: {error}") from None
    playback.finish()
    return played
