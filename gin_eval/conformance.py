"""Checks that a game keeps the promises which recording, replay and the report rely on."""

import asyncio
import json
import math
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

from gin_eval.cassettes.calls import Call
from gin_eval.common.randomness import Rng
from gin_eval.games.in_files import is_in_a_file, load_game
from gin_eval.games.protocol import (
    Action,
    Forfeit,
    Game,
    IllegalActionError,
    Outcome,
    State,
    View,
    skills_of,
)
from gin_eval.games.registry import game_type
from gin_eval.jobs.game.plan import GamePlan
from gin_eval.jobs.game.play import play
from gin_eval.jobs.game.record import record_of
from gin_eval.jobs.positions import sets
from gin_eval.jobs.table import Table
from gin_eval.players.bot import BotSpec
from gin_eval.players.conversation import Conversation
from gin_eval.players.prompts import built_in_prompts
from gin_eval.players.replies import read_reply
from gin_eval.results.records import Conditions, GameRecord

Moves = dict[int, Action | Forfeit]

_FORFEIT_SHARE = 0.02
"""Models do fail, so random play forfeits now and then."""
_POSITIONS_EXAMINED = 12
"""At most, in one game. Examining one copies the state for every legal action, which is slow."""
_ROUNDING = 1e-3
_JUNK: tuple[Any, ...] = (None, True, -1, 1.5, "", "no such thing", [], [[]], {}, {"a": {}})


class ConformanceError(AssertionError):
    """The message starts with the promise that the game breaks."""


class _Turn(NamedTuple):
    """One turn of random play. Each field is by seat."""

    views: dict[int, View]
    shown: dict[int, str]
    """The views as text, taken before the moves were played."""
    moves: Moves


def check_game(
    name: str,
    rules: Mapping[str, Any] | None = None,
    *,
    seeds: Iterable[int] = range(5),
    max_turns: int = 20_000,
) -> None:
    """Check a game, under random play and under each of its bots, and its values and positions.

    `name` is as in an eval file, with a file's path from the working folder.
    Raises ConformanceError at the first broken promise.
    """
    if is_in_a_file(name):
        name = load_game(name, Path.cwd())
    table = Table(name, Conditions(rules=dict(rules or {})), built_in_prompts(game_type(name)))
    seeds = list(seeds)
    for seed in seeds:
        rng = Rng("conformance", seed)
        turns, outcome = _play_at_random(table, seed, rng, max_turns)
        _check_replay(table, seed, rng, turns, outcome)
        if table.game.grade_version is not None:
            views = [view for turn in turns[:: len(turns) // 3 + 1] for view in turn.views.values()]
            _check_values(table.game, views, f"seed {seed}")
    for bot in table.game.bots:
        _check_bot(table, bot, seeds[0])
    if sets.has_positions(table.game):
        _check_positions(table, seeds[0])


def _require(holds: object, promise: str, detail: str) -> None:
    if not holds:
        raise ConformanceError(f"{promise}: {detail}")


def _shown(table: Table, view: View) -> str:
    """All that a player is given, as text."""
    messages = Conversation(table.game, table.prompts, view).messages
    return json.dumps([view.phase, view.to_json(), list(view.legal_actions), messages])


def _play_at_random(
    table: Table, seed: int, rng: Rng, max_turns: int
) -> tuple[list[_Turn], Outcome]:
    state = table.game.start(seed)
    turns: list[_Turn] = []
    while seats := state.to_move():
        _require(len(turns) < max_turns, "termination", f"seed {seed} outlasts {max_turns} turns")
        turn = _Turn(views={}, shown={}, moves={})
        for seat in seats:
            view = state.view(seat)
            _require(view.legal_actions, "legal actions", f"seed {seed} has a turn with none")
            turn.views[seat] = view
            turn.shown[seat] = _shown(table, view)
            if rng.random() < _FORFEIT_SHARE:
                turn.moves[seat] = Forfeit.ERROR
            else:
                turn.moves[seat] = rng.choice(view.legal_actions)
        turns.append(turn)
        _play_listed(state, turn.moves, f"seed {seed}, turn {len(turns)}")
    return turns, state.outcome()


def _check_replay(table: Table, seed: int, rng: Rng, turns: list[_Turn], outcome: Outcome) -> None:
    """A cassette holds only replies, so the seed and the moves must give back all the rest."""
    # An action from another turn is the illegal one that a game is likeliest to let through.
    actions: list[Action] = []
    for turn in turns:
        for view in turn.views.values():
            actions.extend(view.legal_actions)

    examine_every = len(turns) // _POSITIONS_EXAMINED + 1
    state = table.game.start(seed)
    for index, turn in enumerate(turns):
        where = f"seed {seed}, turn {index + 1}"
        same_seats = set(state.to_move()) == set(turn.views)
        _require(same_seats, "determinism", f"another seat moves at {where}")
        for seat, view in turn.views.items():
            # Logs and metrics read a view only after the game has ended.
            unchanged = _shown(table, view) == turn.shown[seat]
            _require(unchanged, "frozen views", f"the view at {where} changed")
            same = _shown(table, state.view(seat)) == turn.shown[seat]
            _require(same, "determinism", f"the same moves gave another view at {where}")
            if index % examine_every == 0:
                _check_reading(table.game, view, where)
                _check_legality(table, state, turn.moves, seat, rng.choice(actions), where)
                _check_secrecy(table, state, seat, rng, where)
        state.play(turn.moves)
    _require(state.outcome() == outcome, "determinism", f"seed {seed} has two outcomes")


def _play_listed(state: State[Any], moves: Moves, where: str) -> None:
    try:
        state.play(moves)
    except IllegalActionError as error:
        raise ConformanceError(f"legal actions: {moves} was refused at {where}: {error}") from error


def _check_legality(
    table: Table, state: State[Any], moves: Moves, seat: int, other: Action, where: str
) -> None:
    """The list that a model is shown must be the list that the game enforces."""
    view = state.view(seat)
    for action in view.legal_actions:
        _play_listed(deepcopy(state), {**moves, seat: action}, where)
    for action in (other, {"no such": "action"}):
        if action in view.legal_actions:
            continue
        copy = deepcopy(state)
        try:
            copy.play({**moves, seat: action})
        except IllegalActionError:
            intact = _shown(table, copy.view(seat)) == _shown(table, view)
            _require(intact, "legal actions", f"refusing {action} changed the game at {where}")
        else:
            raise ConformanceError(f"legal actions: {action} is unlisted but accepted at {where}")


def _check_reading(game: Game[Any], view: View, where: str) -> None:
    """A model that copies a listed action must be understood, and no reply may stop a run."""
    for action in view.legal_actions:
        reading = read_reply(game, view, json.dumps(action), "stop")
        _require(reading.action == action, "reading", f"{action} reads as {reading} at {where}")
    for junk in _with_junk(view.legal_actions[0]):
        try:
            read_reply(game, view, json.dumps(junk), "stop")
        except Exception as error:
            raise ConformanceError(f"reading: the reply {junk} raises {error!r}") from error


def _with_junk(action: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """The action with each value in turn replaced by what a confused model might write."""
    for key, value in action.items():
        for junk in _JUNK:
            yield {**action, key: junk}
        if isinstance(value, dict):
            for inner in _with_junk(value):
                yield {**action, key: inner}


def _check_secrecy(table: Table, state: State[Any], seat: int, rng: Rng, where: str) -> None:
    twin = deepcopy(state)
    try:
        table.game.redraw_hidden(twin, seat, rng)
    except NotImplementedError:
        raise ConformanceError("no hidden state: implement Game.redraw_hidden") from None
    view, other = state.view(seat), twin.view(seat)
    # Bots are given the whole view, so equal prompts are not enough.
    same = view == other and _shown(table, view) == _shown(table, other)
    _require(same, "no hidden state", f"what seat {seat} cannot see changed its view at {where}")


def _check_bot(table: Table, bot: str, seed: int) -> None:
    first = BotSpec(type="bot", name="first", bot=bot)
    # Noise moves in a bot's place, which trips one that assumes that it made all its own moves.
    second = BotSpec(type="bot", name="second", bot=bot, noise=0.2)
    plan = GamePlan(table, seed, (first, second))
    try:
        record = record_of(asyncio.run(play(plan, _ask_nobody)))
        again = record_of(asyncio.run(play(plan, _ask_nobody)))
    except IllegalActionError as error:
        raise ConformanceError(f"legal actions: the bot {bot} broke a rule: {error}") from error
    # A bot's moves are not recorded: replay works them out again.
    _require(record == again, "determinism", f"the bot {bot} played seed {seed} in two ways")
    _check_record(table.game, record)


def _check_record(game: Game[Any], record: GameRecord) -> None:
    # A report may be built from games.jsonl, and must match one built straight after play.
    stored = GameRecord.model_validate_json(record.model_dump_json())
    _require(stored == record, "records", "`details` must hold only what JSON gives back unchanged")

    # The report shows only declared metrics, so a misspelt key would vanish without a word.
    used: set[str] = set()
    for seat in record.seats:
        used.update(seat.tallies)
    for trait in game.traits():
        used.add(trait.metric)
    for landmark in game.landmarks():
        used.update(landmark.values)
    undeclared = used - {metric.key for metric in game.metrics()}
    _require(not undeclared, "records", f"{undeclared} are not in `metrics()`")


def _check_values(game: Game[Any], views: list[View], where: str) -> None:
    together = [list(values) for values in game.action_values(views)]
    _require(len(together) == len(views), "values", f"not one list for each view at {where}")
    for view, values in zip(views, together, strict=True):
        is_whole = len(values) == len(view.legal_actions) and all(map(math.isfinite, values))
        _require(is_whole, "values", f"not one finite number for each legal action at {where}")
        (alone,) = game.action_values([view])
        same = all(abs(a - b) < _ROUNDING for a, b in zip(alone, values, strict=True))
        _require(same, "values", f"a view was valued in two ways at {where}")


def _check_positions(table: Table, seed: int) -> None:
    unknown_bots = set(table.game.position_bots) - set(table.game.bots)
    _require(not unknown_bots, "positions", f"{unknown_bots} are not in `bots`")
    # Another instance, so that what the first one remembers cannot hide a difference.
    fresh = table.conditions.set_up(table.game_name)
    first, again = sets.block(table.game, seed, 0), sets.block(fresh, seed, 0)
    skills = {skill.key for skill in skills_of(table.game)}
    earlier: set[str] = set()
    for position, copy in zip(first, again, strict=True):
        where, losses = f"position {position.id}", list(position.losses)
        same = _shown(table, position.view) == _shown(table, copy.view)
        same &= (losses, position.weight) == (list(copy.losses), copy.weight)
        _require(same, "positions", f"{where} was made in two ways")
        _require(position.id not in earlier, "positions", f"{where} has the id of another")
        is_whole = len(losses) == len(position.view.legal_actions) > 1
        _require(is_whole, "positions", f"{where} needs a choice, and a loss for each action")
        _require(min(losses) == 0, "positions", f"the best action of {where} must lose nothing")
        never_pays = position.forfeit_loss >= max(losses)
        _require(never_pays, "positions", f"giving up {where} costs less than a legal action")
        _require(position.weight >= 0, "positions", f"{where} has a negative weight")
        _require(set(position.skills) <= skills, "positions", f"{where} tests an unlisted skill")
        follows = position.twin is None or position.twin.original in earlier
        _require(follows, "positions", f"the twin at {where} comes before its original")
        earlier.add(position.id)
    sources = {position.source for position in first}
    shared = sources & {position.source for position in sets.block(table.game, seed, 1)}
    _require(not shared, "positions", f"two blocks use the games {sorted(shared)[:3]}")


async def _ask_nobody(request: object) -> Call:
    raise AssertionError("bots ask no model")
