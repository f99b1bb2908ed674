"""A block of positions as a job for one player, and as a test."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path, PurePosixPath
from typing import Any

from gin_eval.cassettes.calls import Call, Request, reader_versions
from gin_eval.cassettes.format import Identity
from gin_eval.cassettes.playback import differences
from gin_eval.cassettes.questions import Ask, Question
from gin_eval.cassettes.store import CASSETTE_SUFFIX, JOURNAL_SUFFIX, CassetteStore, read_recording
from gin_eval.common.errors import GinEvalError, RecordingError
from gin_eval.common.naming import digest, slug
from gin_eval.engine.job import Job, Unit, Workload
from gin_eval.engine.play import all_of
from gin_eval.engine.record import attempts_of
from gin_eval.engine.schedule import Conclusion, Outlook, Replayer, Schedule, Wanted
from gin_eval.engine.table import Table
from gin_eval.games.positions import Position
from gin_eval.games.protocol import Forfeit
from gin_eval.players.bot import BotSpec
from gin_eval.players.protocol import Decision, PlayerSpec, Seat
from gin_eval.positions import sets
from gin_eval.positions.grading import grade
from gin_eval.providers.endpoint import Endpoint
from gin_eval.results.positions import Answer
from gin_eval.results.records import Tokens, total_cost

FOLDER_SUFFIX = ".positions"
CALLS_AT_ONCE = 25
"""In one block. Rate limits and the budget may hold a run to fewer."""


@dataclass(frozen=True, eq=False)
class Block(Job[list[Answer]]):
    """One player's answers to the first `count` positions of one block of a set."""

    unit = Unit("answer", "given", "block")

    table: Table
    seed: int
    index: int
    count: int
    player: PlayerSpec

    @property
    def first(self) -> int:
        """The place in the set of its first position, from 0."""
        return self.index * sets.BLOCK_SIZE

    @property
    def span(self) -> str:
        return f"{self.first + 1}-{self.first + self.count}"

    @cached_property
    def identity(self) -> Identity:
        return {
            "game": self.table.game_name,
            **self.table.conditions.model_dump(exclude_defaults=True),
            "seed": self.seed,
            "positions": {"version": sets.SET_VERSION, "block": self.index, "count": self.count},
            "seats": [self.player.identity()],
        }

    @cached_property
    def stem(self) -> PurePosixPath:
        folder = f"{slug(self.player.id).lower()}{FOLDER_SUFFIX}"
        name = f"seed{self.seed}-block{self.index}-{self.id}"
        return PurePosixPath(slug(self.table.game_name), folder, name)

    @cached_property
    def endpoints(self) -> Sequence[Endpoint]:
        return self.player.endpoints()

    @property
    def is_recorded(self) -> bool:
        return self.player.is_recorded

    @property
    def size(self) -> int:
        return self.count

    @property
    def kind(self) -> str:
        return f"{self.table.key} {self.count} positions"

    @cached_property
    def family(self) -> str:
        return replace(self, count=sets.BLOCK_SIZE).id

    def unit_of(self, channel: str) -> int:
        return int(channel.partition("/")[0])

    def workload(self, endpoint: Endpoint) -> Workload:
        in_a_game = self.table.workload(endpoint)
        # An ensemble may ask a member only in some phases.
        share = in_a_game.calls / max(self.table.decisions_a_game, 1)
        return Workload(
            self.count * share,
            in_a_game.prompt_tokens,
            at_once=min(self.count, CALLS_AT_ONCE),
            basis=f"{share:.2g} call a position",
        )

    def positions(self) -> list[Position]:
        """Those of the whole block, whatever the count."""
        return _positions(self.table, self.seed, self.index)

    def doubt(self) -> str | None:
        """A warning, if the rules leave its positions nothing to test."""
        if any(max(position.losses) > 0 for position in self.positions()):
            return None
        rules = ", ".join(f"{key}: {value}" for key, value in self.table.conditions.rules.items())
        return (
            f"Under these rules ({rules or 'the defaults'}) no move is better than another, so "
            "the positions test only whether a player moves legally. Allow longer games."
        )

    def namesakes(self, store: CassetteStore, suffix: str) -> list[Path]:
        """A run's files of this block under this player's id, whatever the count and settings."""
        folder = store.folder / self.stem.parent
        return sorted(folder.glob(f"seed{self.seed}-block{self.index}-*{suffix}"))

    def other_counts(self, store: CassetteStore) -> list["Block"]:
        """The same block, as it was begun or finished when the set had another count."""
        found = {}
        for identity in self._identities_in(store):
            other = replace(self, count=identity["positions"]["count"])
            if other.identity == identity and other.count != self.count:
                found[other.count] = other
        return [found[count] for count in sorted(found)]

    def as_recorded(self, store: CassetteStore) -> "Block":
        """Itself, unless it has no cassette and that of a larger count holds all its answers."""
        if self.count < sets.BLOCK_SIZE and self.needs_recording(store):
            for other in self.other_counts(store):
                if other.count > self.count and not other.needs_recording(store):
                    return other
        return self

    def answers(self, replayer: Replayer) -> list[Answer]:
        return replayer.replay(self.as_recorded(replayer.store))[: self.count]

    def missing(
        self, store: CassetteStore, advice: str = "Run without --gin-offline to ask for them."
    ) -> GinEvalError:
        clue = ""
        if store.journal(self.stem).exists():
            clue = f" The replies so far are in {store.journal(self.stem)}."
        elif others := [differences(other, self.identity) for other in self._identities_in(store)]:
            nearest = min(others, key=len)
            clue = f" In the nearest, {'; '.join(nearest)}."
        return RecordingError(
            f"No recording of positions {self.span} at {store.cassette(self.stem)}.{clue} {advice}"
        )

    def inherited_calls(self, store: CassetteStore) -> Sequence[Call]:
        """A set whose count once ended inside this block has paid for some of its positions."""
        most: list[Call] = []
        for other in self.other_counts(store):
            path = store.cassette(other.stem)
            recording = read_recording(path if path.exists() else store.journal(other.stem))
            calls = [c for c in recording.calls if self.unit_of(c.channel) < self.count]
            most = max(most, calls, key=len)
        return most

    def _identities_in(self, store: CassetteStore) -> list[Identity]:
        found = []
        for suffix in (CASSETTE_SUFFIX, JOURNAL_SUFFIX):
            for path in self.namesakes(store, suffix):
                with suppress(GinEvalError, OSError):  # Whoever needs the file reports its damage.
                    found.append(read_recording(path).identity)
        return found

    async def run(self, ask: Ask, store: CassetteStore) -> list[Answer]:
        # In a thread, since other jobs' calls may be being timed on this loop.
        positions = await asyncio.to_thread(self.positions)
        slots = asyncio.Semaphore(CALLS_AT_ONCE)

        async def decide(place: int) -> Decision:
            async with slots:
                return await self._decide(place, positions[place], ask)

        decisions = await all_of(map(decide, range(self.count)))
        answers, systems = [], set()
        for place, decision in enumerate(decisions):
            answers.append(self._answer(place, positions[place], decision))
            for attempt in answers[-1].attempts:
                # The system prompt is most of the text, so a block keeps each one once.
                if attempt.get("system") in systems:
                    del attempt["system"]
                elif "system" in attempt:
                    systems = {attempt["system"]}
        return answers

    async def _decide(self, place: int, position: Position, ask: Ask) -> Decision:
        """Each position gets a new player, so that no answer depends on another."""

        async def ask_here(request: Request | Question) -> Call:
            # Positions are answered in any order, so each needs a channel of its own.
            return await ask(replace(request, channel=f"{place}/{request.channel}"))

        seed = int(digest([self.seed, self.first + place]), 16)
        seat = Seat(self.table.game, seed, 0, self.table.prompts, ask_here)
        return await self.player.sit(seat).decide(position.view)

    def _answer(self, place: int, position: Position, decision: Decision) -> Answer:
        calls, move, game = decision.calls, decision.move, self.table.game
        action = None if decision.given_up or isinstance(move, Forfeit) else move
        if action is not None and action not in position.view.legal_actions:
            raise GinEvalError(f"{self.player.name} chose a move that is not legal: {action}")
        failures = Counter(call.failure for call in calls if call.failure)
        tokens = {kind: sum(getattr(c.tokens, kind) for c in calls) for kind in Tokens.model_fields}
        return Answer(
            **dict(grade(position, action, game, failed_first=bool(failures))),
            game=self.table.game_name,
            conditions=self.table.conditions,
            seed=self.seed,
            index=self.first + place,
            player=self.player.name,
            player_id=self.player.id,
            player_type=self.player.type,
            settings=self._settings,
            fake=any(call.fake for call in calls),
            calls=len(calls),
            failures=dict(sorted(failures.items())),
            tokens=Tokens(**tokens),
            cost_usd=total_cost(call.cost_usd for call in calls),
            latency_ms=sum(call.latency_ms for call in calls),
            reported_models=sorted({call.model for call in calls if call.model}),
            readers=reader_versions(calls),
            played_at=min((call.at for call in calls), default=None),
            finished_at=max((call.at for call in calls), default=None),
            prompt=calls[0].sent[-1]["content"] if calls else None,
            attempts=attempts_of(decision),
        )

    @cached_property
    def _settings(self) -> dict[str, Any]:
        return self.player.behaviour()


@lru_cache(maxsize=32)  # Every player is asked the same block, at about the same time.
def _positions(table: Table, seed: int, index: int) -> list[Position]:
    return sets.block(table.game, seed, index)


def blocks_of(table: Table, seed: int, count: int, player: PlayerSpec) -> list[Block]:
    """Those that make up the first `count` positions of a set."""
    blocks = []
    for index, first in enumerate(range(0, count, sets.BLOCK_SIZE)):
        blocks.append(Block(table, seed, index, min(sets.BLOCK_SIZE, count - first), player))
    return blocks


def reference_answers(block: Block, replayer: Replayer) -> list[Answer]:
    """Those of the game's reference bot, which give the players' figures a scale."""
    game = block.table.game
    if game.reference_bot not in game.bots:
        return []
    bot = BotSpec(type="bot", name=f"{game.reference_bot} bot", bot=game.reference_bot)
    answers = replayer.replay(replace(block, player=bot))
    return [answer.model_copy(update={"reference": True}) for answer in answers]


@dataclass(eq=False)
class BlockCase(Schedule):
    """One player on one block."""

    name: str
    block: Block
    with_reference: bool
    """True in one test of each block, since the reference bot need answer it only once."""

    def jobs(self) -> list[Block]:
        return [self.block]

    def is_recorded(self, store: CassetteStore) -> bool:
        return not self.block.as_recorded(store).needs_recording(store)

    def outlook(self, store: CassetteStore) -> Outlook:
        return Outlook(warning=self.block.doubt() if self.block.index == 0 else None)

    def wanted(self, replayer: Replayer) -> Iterator[Wanted]:
        yield Wanted([self.block.as_recorded(replayer.store)])

    def conclude(self, replayer: Replayer) -> Conclusion:
        answers = self.block.answers(replayer)
        if self.with_reference:
            answers += reference_answers(self.block, replayer)
        doubt = self.block.doubt()
        return Conclusion(answers=answers, warnings=[doubt] if doubt else [])
