"""`baseline_run`: the candidate's games and answers as an earlier run recorded them.

A recording names its templates and does not hold them, and they may since have been edited. So
one with other prompts is replayed under today's. Its replies still decide every move, and where
the recorded messages differ from today's is the change that the gate shows.
"""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from gin_eval.cassettes.calls import Call, Message, ModelRequest
from gin_eval.cassettes.format import Identity, read_cassette
from gin_eval.cassettes.playback import Playback, differences
from gin_eval.cassettes.questions import Question
from gin_eval.cassettes.store import CassetteStore, identity_in
from gin_eval.common.errors import RecordingError, UnfitGateError
from gin_eval.games.protocol import IllegalActionError
from gin_eval.jobs.job import PlayerJob, Replayer
from gin_eval.jobs.table import Table
from gin_eval.players.ensemble import EnsembleSpec
from gin_eval.players.prompts import PARTS, WithPrompts, changed_lines, members_of
from gin_eval.players.protocol import PlayerSpec
from gin_eval.players.registry import player_spec
from gin_eval.report.changes import Changes, setting_changes
from gin_eval.results.records import Conditions
from gin_eval.results.work import Work
from gin_eval.schedules.gate.steps import Step

_OPPONENTS_TOO = (
    "An opponent's prompt changed too, which would look the same as a change in the candidate. "
    "To change only the candidate's, give it `prompts` of its own."
)


class EarlierRun:
    """It gathers how the candidate has changed, as its recordings are read."""

    def __init__(self, store: CassetteStore, own_run: str) -> None:
        self.warnings: list[str] = []
        self._store = store
        self._own_run = own_run
        self._settings: list[str] = []
        self._changes: dict[str, list[str]] = {}

    @property
    def changes(self) -> Changes:
        prompt = []
        for part in PARTS:
            prompt += self._changes.get(part, [])
        return Changes(self._settings, prompt)

    def steps_among(self, steps: Sequence[Step], candidate: str) -> list[Step]:
        """Those that it recorded. Raises UnfitGateError if there is none."""
        store = self._store
        if store.run == self._own_run:
            raise UnfitGateError(f"{store.run} is the baseline's run. Name another with --gin-run.")
        found = []
        for step in steps:
            if all(job.cassettes_in_its_place(store) for job in chain.from_iterable(step)):
                found.append(step)
        if not found:
            raise UnfitGateError(
                f"{store.folder} holds nothing of {candidate} that this file asks for. Its runs "
                f"are: {', '.join(store.runs()) or 'none'}. To record a baseline, run this file "
                "without its `gate`, under --gin-run NAME."
            )
        return found

    def work(self, jobs: Sequence[PlayerJob[Any]], candidate: str) -> Work:
        work, replayer = Work(), Replayer(self._store)
        for job in jobs:
            seat = [player.name for player in job.players].index(candidate)
            then = self._as_it_was(job, seat)
            players = list(then.players)
            players[seat] = _with_prompts_of(job.players[seat], players[seat])
            self._settings = setting_changes(
                players[seat].behaviour(), job.players[seat].behaviour()
            )
            today = then.with_players(job.table, players)
            if today.identity == then.identity:
                work.add(replayer.work([today]))
            else:
                work.add(today.work(self._replay(then, today, seat), replayer))
        return work

    def _as_it_was(self, job: PlayerJob[Any], seat: int) -> PlayerJob[Any]:
        """With the candidate's settings, the prompts and the size that the run recorded."""
        store, candidate = self._store, job.players[seat]
        if not job.needs_recording(store):
            return job
        found, paths = [], job.cassettes_in_its_place(store)
        for path in paths:
            identity, players = identity_in(path), list(job.players)
            players[seat] = player_spec({**identity["seats"][seat], "name": candidate.name})
            then = job.from_identity(identity, _table_of(identity, job.table), players)
            if then.identity == identity and players[seat].id == candidate.id:
                found.append(then)
        if not found:
            changes = "; ".join(differences(identity_in(paths[0]), job.identity))
            raise UnfitGateError(
                f"{paths[0]} cannot be the baseline: {changes}. Only the prompts and the "
                "candidate's settings may differ."
            )
        same_prompts = [then for then in found if then.table.conditions == job.table.conditions]
        found = same_prompts or found
        if len({then.family for then in found}) > 1:
            raise UnfitGateError(
                f"{store.folder} holds {candidate.name} under different settings, so the baseline "
                "is unclear. They were paid for, so move the others out of that run. Keep one of: "
                + ", ".join(str(store.cassette(then.stem)) for then in found)
            )
        return max(found, key=lambda then: then.size)

    def _replay(self, then: PlayerJob[Any], today: PlayerJob[Any], seat: int) -> Any:
        """The replies that `then` recorded, given to `today`. `seat` is the candidate's."""
        path = self._store.cassette(then.stem)
        playback = Playback(path, read_cassette(path), then.identity, any_request=True)

        async def ask(request: ModelRequest | Question) -> Call:
            call = await playback.ask(request)
            if len(then.players) == 1 or request.channel.partition("/")[0] == str(seat):
                self._note_changes(call.sent, request.messages)
            elif call.request_hash != request.hash:
                self.warnings = [_OPPONENTS_TOO]
            return call

        try:
            result = asyncio.run(today.run(ask, self._store))
        except IllegalActionError as error:
            raise RecordingError(f"{path} led to a move that is not legal: {error}") from None
        playback.finish()
        return result

    def _note_changes(self, recorded: list[Message], asked: list[Message]) -> None:
        for part, before, after in _by_part(recorded, asked):
            if before != after and not self._changes.get(part):
                self._changes[part] = changed_lines({part: before}, {part: after})


def _by_part(recorded: list[Message], asked: list[Message]) -> Iterator[tuple[str, str, str]]:
    """A recording has a channel's first call whole, and of the others only the last message."""
    if recorded[0]["role"] == "system":
        yield "system", recorded[0]["content"], asked[0]["content"]
    yield "turn" if len(asked) == 2 else "feedback", recorded[-1]["content"], asked[-1]["content"]


def _with_prompts_of(now: PlayerSpec, then: PlayerSpec) -> PlayerSpec:
    """The player as it was, but for its own prompts, which are those that it has now."""
    if isinstance(then, EnsembleSpec):
        current = {member.id: member for member in members_of(now)}
        members = [_with_prompts_of(current.get(each.id, now), each) for each in then.members]
        return then.model_copy(update={"members": members})
    if isinstance(then, WithPrompts):
        return then.with_prompts_of(now if isinstance(now, WithPrompts) else WithPrompts())
    return then


def _table_of(identity: Identity, table: Table) -> Table:
    """`table` under the recorded prompts' label. It gives an identity, and is never played."""
    label = Conditions.model_validate(identity).prompts
    return replace(table, conditions=table.conditions.model_copy(update={"prompts": label}))
