"""A block of positions as a job for one player."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path, PurePosixPath
from typing import Any, Self

from gin_eval.cassettes.calls import Call, ModelRequest, usage_of
from gin_eval.cassettes.format import Identity
from gin_eval.cassettes.playback import differences
from gin_eval.cassettes.questions import Ask, Question
from gin_eval.cassettes.store import CASSETTE_SUFFIX, JOURNAL_SUFFIX, CassetteStore, read_recording
from gin_eval.common.errors import GinEvalError, RecordingError
from gin_eval.common.naming import digest, slug
from gin_eval.games.in_files import code_of
from gin_eval.games.positions import Position
from gin_eval.games.protocol import Forfeit
from gin_eval.jobs.game.play import all_of
from gin_eval.jobs.game.record import attempts_of
from gin_eval.jobs.job import PlayerJob, Replayer, Unit
from gin_eval.jobs.positions import cache, sets
from gin_eval.jobs.positions.grading import grade
from gin_eval.jobs.table import Table, Workload
from gin_eval.jobs.templates import keep_templates
from gin_eval.players.bot import BotSpec
from gin_eval.players.protocol import Decision, PlayerSpec, Seat
from gin_eval.providers.endpoint import AnyEndpoint
from gin_eval.results.positions import Answer
from gin_eval.results.work import Work

FOLDER_SUFFIX = ".positions"
CALLS_AT_ONCE = 25
"""In one block. Rate limits and the budget may hold a run to fewer."""


@dataclass(frozen=True, eq=False)
class Block(PlayerJob[list[Answer]]):
    """One player's answers to the first `count` positions of one block of a set."""

    unit = Unit("answer", "given", "block")

    table: Table
    seed: int
    index: int
    count: int
    players: tuple[PlayerSpec]

    @classmethod
    def from_identity(cls, identity: Identity, table: Table, players: Sequence[PlayerSpec]) -> Self:
        place = identity["positions"]
        return cls(table, identity["seed"], place["block"], place["count"], (players[0],))

    @property
    def player(self) -> PlayerSpec:
        return self.players[0]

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

    def workload(self, endpoint: AnyEndpoint) -> Workload:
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
        return positions_of(self.table, self.seed, self.index)

    def _cached_positions(self, store: CassetteStore) -> list[Position]:
        game = self.table.game
        if not game.caches_positions:
            return self.positions()
        version = [game.version, sets.SET_VERSION, code_of(self.table.game_name)]
        key = digest([self.table.key, version, self.seed, self.index])
        path = store.root / ".positions" / f"{key}.json"
        positions = cache.read_block(path, game)
        if positions is None:
            positions = self.positions()
            if self.is_recorded:  # Bots leave nothing among the cassettes.
                cache.write_block(path, game, positions)
        return positions

    def warning(self) -> str | None:
        if self.index or any(max(position.losses) > 0 for position in self.positions()):
            return None
        rules = ", ".join(f"{key}: {value}" for key, value in self.table.conditions.rules.items())
        return (
            f"Under these rules ({rules or 'the defaults'}) no move is better than another, so "
            "the positions test only whether a player moves legally. Allow longer games."
        )

    def cassettes_in_its_place(self, store: CassetteStore) -> list[Path]:
        return self._files_in_its_place(store, CASSETTE_SUFFIX)

    def _files_in_its_place(self, store: CassetteStore, suffix: str) -> list[Path]:
        folder = store.folder / self.stem.parent
        return sorted(folder.glob(f"seed{self.seed}-block{self.index}-*{suffix}"))

    def other_counts(self, store: CassetteStore) -> list[Self]:
        """The same block, as it was begun or finished when the set had another count."""
        found = {}
        for identity in self._identities_in(store):
            other = replace(self, count=identity["positions"]["count"])
            if other.identity == identity and other.count != self.count:
                found[other.count] = other
        return [found[count] for count in sorted(found)]

    def as_recorded(self, store: CassetteStore) -> Self:
        """Itself, unless it has no cassette and that of a larger count holds all its answers."""
        if self.count < sets.BLOCK_SIZE and self.needs_recording(store):
            for other in self.other_counts(store):
                if other.count > self.count and not other.needs_recording(store):
                    return other
        return self

    def recorded_size(self, store: CassetteStore) -> int:
        if not self.as_recorded(store).needs_recording(store):
            return self.count
        finished = [each for each in self.other_counts(store) if not each.needs_recording(store)]
        return finished[-1].count if finished else 0

    def cut_to(self, size: int) -> Self:
        return replace(self, count=size)

    def related_stems(self, store: CassetteStore) -> list[PurePosixPath]:
        if not self.needs_recording(store):
            return []
        return [other.stem for other in self.other_counts(store)]

    def work(self, result: list[Answer], replayer: Replayer) -> Work:
        if replayer.reports:
            keep_templates(self.table, self.players, replayer.reports)
        return Work(answers=result[: self.count])

    def reference_work(self, replayer: Replayer) -> Work:
        game, work = self.table.game, Work()
        if game.reference_bot in game.bots:
            bot = BotSpec(type="bot", name=f"{game.reference_bot} bot", bot=game.reference_bot)
            for answer in replayer.replay(replace(self, players=(bot,))):
                work.answers.append(answer.model_copy(update={"reference": True}))
        return work

    def missing(self, store: CassetteStore) -> GinEvalError:
        clue = ""
        if store.journal(self.stem).exists():
            clue = f" The replies so far are in {store.journal(self.stem)}."
        elif others := [differences(other, self.identity) for other in self._identities_in(store)]:
            nearest = min(others, key=len)
            clue = f" In the nearest, {'; '.join(nearest)}."
        return RecordingError(
            f"No recording of positions {self.span} at {store.cassette(self.stem)}.{clue} "
            "Run without --gin-offline to ask for them."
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
            for path in self._files_in_its_place(store, suffix):
                with suppress(GinEvalError, OSError):  # Whoever needs the file reports its damage.
                    found.append(read_recording(path).identity)
        return found

    async def run(self, ask: Ask, store: CassetteStore) -> list[Answer]:
        # In a thread, since other jobs' calls may be being timed on this loop.
        positions = await asyncio.to_thread(self._cached_positions, store)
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

        async def ask_here(request: ModelRequest | Question) -> Call:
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
        usage = usage_of(calls)
        return Answer(
            **dict(grade(position, action, game, failed_first=bool(usage.failures))),
            **dict(usage),
            game=self.table.game_name,
            conditions=self.table.conditions,
            seed=self.seed,
            index=self.first + place,
            player=self.player.name,
            player_id=self.player.id,
            player_type=self.player.type,
            settings=self._settings,
            played_at=min((call.at for call in calls), default=None),
            finished_at=max((call.at for call in calls), default=None),
            prompt=calls[0].sent[-1]["content"] if calls else None,
            attempts=attempts_of(decision),
        )

    @cached_property
    def _settings(self) -> dict[str, Any]:
        return self.player.behaviour()


@lru_cache(maxsize=32)  # Every player is asked the same block, at about the same time.
def positions_of(table: Table, seed: int, index: int) -> list[Position]:
    return sets.block(table.game, seed, index)


def blocks_of(table: Table, seed: int, count: int, player: PlayerSpec) -> list[Block]:
    """Those that make up the first `count` positions of a set."""
    blocks = []
    for index, first in enumerate(range(0, count, sets.BLOCK_SIZE)):
        blocks.append(Block(table, seed, index, min(sets.BLOCK_SIZE, count - first), (player,)))
    return blocks
