"""`baseline_run`: the candidate's games and answers as an earlier run recorded them.

A recording names its templates and does not hold them, and they may since have been edited. So
one with other prompts is replayed under today's. Its replies still decide every move, and where
the recorded messages differ from today's is the change that the gate shows.
"""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from gin_eval.cassettes.calls import Call, Message, Request
from gin_eval.cassettes.format import Identity, read_cassette
from gin_eval.cassettes.playback import Playback
from gin_eval.cassettes.questions import Question
from gin_eval.cassettes.store import CASSETTE_SUFFIX, CassetteStore, identity_in
from gin_eval.common.errors import RecordingError
from gin_eval.engine.job import Job, replay
from gin_eval.engine.play import GamePlan
from gin_eval.engine.record import record_of
from gin_eval.engine.table import Table
from gin_eval.games.protocol import IllegalActionError
from gin_eval.players.ensemble import EnsembleSpec
from gin_eval.players.prompts import PARTS, WithPrompts, changed_lines, members_of
from gin_eval.players.protocol import PlayerSpec
from gin_eval.players.registry import player_spec
from gin_eval.positions.block import Block
from gin_eval.results.gate import GateResult
from gin_eval.results.positions import Answer
from gin_eval.results.records import Conditions, GameRecord

Result = TypeVar("Result")
Earlier = TypeVar("Earlier", GamePlan, Block)

_VERBS = {"-": "lost", "+": "gained"}
_KEEP_ONE = "They were paid for, so move the others out of that run. Keep one of: "
_ONLY = "Only the prompts and the candidate's settings may differ."


def baseline_store(baseline_run: str, store: CassetteStore) -> CassetteStore:
    if baseline_run == store.run:
        raise RecordingError(f"{baseline_run} is the baseline's run. Name another with --gin-run.")
    return CassetteStore(store.root, baseline_run)


def namesakes(plan: GamePlan, store: CassetteStore) -> list[Path]:
    """Cassettes of the same ids on the same seed, whatever their settings."""
    folder = store.folder / plan.stem.parent
    return sorted(folder.glob(f"seed{plan.seed}-*{CASSETTE_SUFFIX}"))


class EarlierRun:
    """It gathers how the prompts have changed, as its recordings are read."""

    def __init__(self) -> None:
        self._changes: dict[str, list[str]] = {}
        self._opponents_too = False

    def game(self, plan: GamePlan, seat: int, store: CassetteStore) -> GameRecord:
        then = _game_as_it_was(plan, seat, store)
        players = list(then.players)
        players[seat] = _with_prompts_of(plan.players[seat], players[seat])
        today = replace(plan, players=(players[0], players[1]))
        if today.identity == then.identity:
            return record_of(replay(today, store))
        played = self._replay(then, today, store, str(seat))
        return record_of(replace(played, plan=then))

    def answers(self, block: Block, store: CassetteStore) -> list[Answer]:
        then = _block_as_it_was(block, store)
        today = replace(then, table=block.table, player=_with_prompts_of(block.player, then.player))
        if today.identity == then.identity:
            return replay(today, store)
        return self._replay(then, today, store, None)

    def added_to(self, result: GateResult) -> GateResult:
        """The result, saying how the prompt changed if it did."""
        warnings, lines = list(result.warnings), []
        if self._opponents_too:
            warnings.append(
                "An opponent's prompt changed too, which would look the same as a change in the "
                "candidate. To change only the candidate's, give it `prompts` of its own."
            )
        for part in PARTS:
            lines += self._changes.get(part, [])
        summary = result.summary
        if lines:
            summary += f" Its prompt changed since the run {result.baseline}: {_in_words(lines)}."
        return result.model_copy(
            update={"summary": summary, "warnings": warnings, "prompt_diff": lines}
        )

    def _replay(
        self, then: Job[Any], today: Job[Result], store: CassetteStore, seat: str | None
    ) -> Result:
        """The replies that `then` recorded, given to `today`. `seat` is the candidate's."""
        path = store.cassette(then.stem)
        playback = Playback(path, read_cassette(path), then.identity, any_request=True)

        async def ask(request: Request | Question) -> Call:
            call = await playback.ask(request)
            if seat in (None, request.channel.partition("/")[0]):
                self._note_changes(call.sent, request.messages)
            elif call.request_hash != request.hash:
                self._opponents_too = True
            return call

        try:
            result = asyncio.run(today.run(ask, store))
        except IllegalActionError as error:
            raise RecordingError(f"{path} led to a move that is not legal: {error}") from None
        playback.finish()
        return result

    def _note_changes(self, recorded: list[Message], asked: list[Message]) -> None:
        for part, before, after in _by_part(recorded, asked):
            if part in self._changes or before == after:
                continue
            if lines := changed_lines({part: before}, {part: after}):
                self._changes[part] = lines


def _in_words(diff: list[str]) -> str:
    """The first line that was taken out, and the first that was put in."""
    said: dict[str, str] = {}
    for line in diff:
        part, sign, text = line.split(" ", 2)
        if sign in _VERBS:
            said.setdefault(sign, f'the {part} message {_VERBS[sign]} "{text}"')
    more = ", among other lines" if len(diff) > len(said) else ""
    return ", and ".join(said.values()) + more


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


def _closest(found: Sequence[Earlier], table: Table) -> list[Earlier]:
    """Those under today's prompts, if the run has any."""
    return [then for then in found if then.table.conditions == table.conditions] or list(found)


def _game_as_it_was(plan: GamePlan, seat: int, earlier: CassetteStore) -> GamePlan:
    if not plan.needs_recording(earlier):
        return plan
    candidate, found = plan.players[seat], []
    for path in namesakes(plan, earlier):
        identity = identity_in(path)
        players = list(plan.players)
        players[seat] = player_spec({**identity["seats"][seat], "name": candidate.name})
        then = GamePlan(_table_of(identity, plan.table), plan.seed, (players[0], players[1]))
        if then.identity == identity and players[seat].id == candidate.id:
            found.append(then)
    found = _closest(found, plan.table)
    if len(found) > 1:
        raise RecordingError(
            f"{earlier.folder} holds {candidate.name} under {len(found)} different "
            f"settings on seed {plan.seed}, so the baseline is unclear. {_KEEP_ONE}"
            + ", ".join(str(earlier.cassette(then.stem)) for then in found)
        )
    if not found:
        raise earlier.missing(plan.identity, advice=_ONLY)
    return found[0]


def _block_as_it_was(block: Block, earlier: CassetteStore) -> Block:
    """It may also have had another count."""
    if not block.needs_recording(earlier):
        return block
    candidate, found = block.player, []
    for path in block.namesakes(earlier, CASSETTE_SUFFIX):
        identity = identity_in(path)
        player = player_spec({**identity["seats"][0], "name": candidate.name})
        table, count = _table_of(identity, block.table), identity["positions"]["count"]
        then = replace(block, table=table, player=player, count=count)
        if then.identity == identity and player.id == candidate.id:
            found.append(then)
    if not found:
        raise block.missing(earlier, advice=_ONLY)
    found = _closest(found, block.table)
    longest = max(found, key=lambda then: then.count)
    if any(replace(then, count=longest.count).identity != longest.identity for then in found):
        raise RecordingError(
            f"{earlier.folder} holds {candidate.name} under different settings on positions "
            f"{block.span}, so the baseline is unclear. {_KEEP_ONE}"
            + ", ".join(str(earlier.cassette(then.stem)) for then in found)
        )
    return longest
