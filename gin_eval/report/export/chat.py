"""Examples for fine-tuning: the messages that the harness sends, and the move that was made."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from gin_eval.cassettes.calls import TIMED_OUT
from gin_eval.common.errors import GinEvalError
from gin_eval.common.files import replacing
from gin_eval.common.settings import unknown
from gin_eval.games.protocol import Action, Forfeit, View
from gin_eval.games.registry import game_type
from gin_eval.jobs.templates import saved_prompts
from gin_eval.players.conversation import Conversation
from gin_eval.results.records import GameRecord, SeatRecord
from gin_eval.results.saved_run import Line, SavedRun, reading

TRAIN, VALIDATION = "train", "validation"


@dataclass(frozen=True)
class Selection:
    players: Sequence[str]
    """Names or ids."""
    game: str | None = None
    max_loss: float | None = None

    def seats(self, game: GameRecord) -> set[int]:
        called = [{game.players[seat], game.seats[seat].id} for seat in (0, 1)]
        return {seat for seat in (0, 1) if called[seat].intersection(self.players)}

    def why_not(self, line: Line) -> str | None:
        if line["forced"]:
            return "forced"
        if line["given_up"]:
            return "given up"
        if self.max_loss is not None and line["grade"]["loss"] > self.max_loss:
            return "over --max-loss"
        return None


class ExportCounts(NamedTuple):
    seeds: dict[str, list[int]]
    examples: Counter[str]
    """By split, as `seeds` is."""
    left_out: Counter[str]
    """By reason."""
    fake: bool


def write_chats(
    run: SavedRun, games: Sequence[GameRecord], wanted: Selection, share: float, out: Path
) -> ExportCounts:
    """Write train.jsonl and validation.jsonl, which gets about `share` of the seeds."""
    games = _selected(games, wanted)
    fake = False
    for game in games:
        fake |= any(game.seats[seat].fake for seat in wanted.seats(game))
    written = ExportCounts(_split({game.seed for game in games}, share), Counter(), Counter(), fake)
    held_out = set(written.seeds[VALIDATION])
    with ExitStack() as stack:
        drafts = {s: stack.enter_context(replacing(out / f"{s}.jsonl")) for s in written.seeds}
        files = {split: stack.enter_context(draft.open("wb")) for split, draft in drafts.items()}
        for game in games:
            split = VALIDATION if game.seed in held_out else TRAIN
            for example in _examples(run, game, wanted, written.left_out):
                files[split].write(json.dumps(example).encode() + b"\n")
                written.examples[split] += 1
        if not written.examples[TRAIN]:
            reasons = ", ".join(f"{n:,} {why}" for why, n in written.left_out.items())
            raise GinEvalError(f"No move is left to train on ({reasons}). Nothing was written.")
    return written


def _selected(games: Sequence[GameRecord], wanted: Selection) -> list[GameRecord]:
    kinds = {game.game for game in games}
    if wanted.game is not None and wanted.game not in kinds:
        raise GinEvalError(f"In these reports: {unknown('game', wanted.game, kinds)}")
    games = [game for game in games if wanted.game in (None, game.game)]
    known: set[str] = set()
    for game in games:
        known.update(game.players, (seat.id for seat in game.seats))
    for player in wanted.players:
        if player not in known:
            raise GinEvalError(f"In these reports: {unknown('player', player, known)}")
    games = [game for game in games if wanted.seats(game)]
    ungraded = [game for game in games if game.versions.grades is None]
    if wanted.max_loss is not None and ungraded:
        for game in ungraded:
            kind = game_type(game.game)
            if kind.grade_version is None:
                raise GinEvalError(
                    f"{kind.title} has no grades. Drop --max-loss, or choose with --game."
                )
        raise GinEvalError(
            f"--max-loss needs grades, and {len(ungraded):,} of {len(games):,} games have none. "
            "Run the evals again with --gin-grade; recorded games replay for free."
        )
    return games


def _split(seeds: set[int], share: float) -> dict[str, list[int]]:
    """The highest seeds validate. One at least trains, and with any share one validates."""
    if share and len(seeds) < 2:
        raise GinEvalError("One seed cannot be split. Play more seeds, or pass --validation 0.")
    held_out = min(max(round(len(seeds) * share), 1), len(seeds) - 1) if share else 0
    ordered, cut = sorted(seeds), len(seeds) - held_out
    return {TRAIN: ordered[:cut], VALIDATION: ordered[cut:]}


def _examples(
    run: SavedRun, record: GameRecord, wanted: Selection, left_out: Counter[str]
) -> Iterator[dict[str, object]]:
    game, seats = record.conditions.set_up(record.game), wanted.seats(record)
    prompts = {}
    for seat in seats:
        for id, settings in _askers(record.seats[seat]).items():
            label = record.conditions.prompts
            prompts[seat, id] = saved_prompts([run.folder], record.game, label, settings)
    notes: dict[tuple[int, str | None], str] = {}  # By seat and, in an ensemble, member's name.
    with reading(run.folder / record.moves_file):
        for line, view in _with_views(record, run.moves(record)):
            seat = line["seat"]
            if seat not in seats:
                continue
            before = dict(notes)
            for attempt in line["attempts"]:
                notes[seat, attempt.get("player")] = attempt.get("memory", {}).get("note", "")
            reason = wanted.why_not(line)
            if reason:
                left_out[reason] += 1
                continue
            id, name = _chooser(line, record.seats[seat])
            # As it is listed in the prompt, whatever order of keys a reply had.
            reply, note = view.legal_actions[view.legal_actions.index(line["action"])], None
            if _askers(record.seats[seat])[id].get("memory") == "notes":
                reply = {"action": reply, "note": notes[seat, name]}
                note = before.get((seat, name), "")
            sent = Conversation(game, prompts[seat, id], view, note=note).messages
            yield {"messages": [*sent, {"role": "assistant", "content": json.dumps(reply)}]}


def _askers(player: SeatRecord) -> dict[str, dict[str, Any]]:
    """By id, the settings of the player or, in an ensemble, of each member."""
    each = [{"id": player.id, "type": player.type, **player.settings}]
    if player.type == "ensemble":
        each = player.settings["members"]
    # Another package's player may mean something else by `prompts`.
    return {one["id"]: one if one["type"] in ("llm", "agent") else {} for one in each}


def _chooser(line: Line, player: SeatRecord) -> tuple[str, str | None]:
    """The player's id or, in an ensemble, the id and name of the first to vote for the move."""
    if player.type != "ensemble":
        return player.id, None
    voters = player.settings.get("phases", {}).get(line["phase"]) or list(_askers(player))
    first = [vote["action"] for vote in line["votes"]].index(line["action"])
    return voters[first], line["votes"][first]["player"]


def _with_views(record: GameRecord, lines: list[Line]) -> Iterator[tuple[Line, View]]:
    """Plays the logged moves again, since a log holds neither whole views nor bots' prompts."""
    state = record.conditions.set_up(record.game).start(record.seed)
    turn: dict[int, Action | Forfeit] = {}
    for line in lines:
        view = state.view(line["seat"])
        if json.loads(json.dumps(view.to_json())) != line["view"]:
            raise ValueError(f"move {line['index']} is not of the game that its seed deals")
        yield line, view
        turn[line["seat"]] = _forfeit(line) if line["action"] is None else line["action"]
        if len(turn) == len(state.to_move()):
            state.play(turn)
            turn = {}


def _forfeit(line: Line) -> Forfeit:
    timed_out = any(last["failure"] == TIMED_OUT.failure for last in line["attempts"][-1:])
    return Forfeit.TIMEOUT if timed_out else Forfeit.ERROR
