"""Playing a game without calling anyone: between bots, or from its cassette."""

import asyncio

from gin_eval.cassettes.format import Recording, read_cassette
from gin_eval.cassettes.playback import Playback
from gin_eval.cassettes.shelf import Shelf
from gin_eval.errors import RecordingError
from gin_eval.games.protocol import IllegalActionError
from gin_eval.play.loop import PlayedGame, play
from gin_eval.play.plan import GamePlan


def replay(plan: GamePlan, shelf: Shelf) -> PlayedGame:
    if plan.needs_recording(shelf):
        raise shelf.missing(plan.identity)
    plan = plan.as_recorded(shelf)
    path = shelf.cassette(plan.stem)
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
