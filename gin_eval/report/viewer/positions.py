"""The viewer's data for sets of positions.

A set has one script that lists it, with just enough to filter by, and one for each block of
positions, with the prompts and replies. So a large set opens as quickly as a small one.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from pydantic_core import to_json

from gin_eval.common.phrases import labelled
from gin_eval.games.protocol import Game
from gin_eval.report import wording
from gin_eval.report.links import set_key
from gin_eval.results.gate import GateResult
from gin_eval.results.positions import Answer, PositionsResult
from gin_eval.results.records import Conditions
from gin_eval.results.work import skill_grades

POSITIONS_IN_SCRIPT = 50
_OF_POSITION = ("phase", "view", "legal_actions", "losses", "best", "best_words", "chance_loss")
_OF_ANSWER = ("action", "choice", "words", "given_up", "loss", "prompt", "attempts")

Write = Callable[[str, str], str]
"""Takes a script's name and text, and gives its address."""


class _Player(NamedTuple):
    name: str
    answers: dict[str, Answer]
    """By the position's id, in the set's order."""
    reference: bool = False

    def listed(self) -> dict[str, Any]:
        label = labelled(self.name, any(answer.fake for answer in self.answers.values()))
        return {"name": self.name, "label": label, "reference": self.reference}


def write_set(
    result: PositionsResult, answers: Sequence[Answer], gates: Sequence[GateResult], write: Write
) -> dict[str, Any]:
    """The set's entry in the catalogue. `answers` may include those to other sets."""
    key = set_key(result)
    game = result.conditions.set_up(result.game)
    gates = [gate for gate in gates if _is_on(gate, result, answers)]
    shown = _players(result, answers, gates)
    players = [player.answers for player in shown]
    asked: dict[int, Answer] = {}
    for own in players[: len(result.rows)]:
        asked |= {answer.index: answer for answer in own.values()}
    blocks = defaultdict(list)
    for index in sorted(asked):
        blocks[index // POSITIONS_IN_SCRIPT].append(asked[index])

    def script(name: object, data: object) -> str:
        # As a string: in a script's own object, a key such as `__proto__` would not be data.
        return write(f"{key}-{name}", f"receivePositions({json.dumps(to_json(data).decode())});\n")

    skills = [_skills_by_position(own) for own in players]
    systems = [_system_prompts(own) for own in players]
    listing = []
    scripts: list[str] = []
    for number, block in blocks.items():
        listing += [_listed(position, len(scripts), players, skills) for position in block]
        scripts.append(script(number, _block(game, block, players, systems)))
    size = wording.counted(result.count, "position")
    return {
        "key": key,
        "game": result.game,
        "title": result.title,
        "scope": f"{size} from seed {result.seed}; {wording.differences(result.conditions)}",
        "skills": [skill.model_dump() for skill in result.skills],
        "players": [player.listed() for player in shown],
        "gates": [_gate(gate) for gate in gates],
        "listing": script("list", listing),
        "blocks": scripts,
    }


def _is_on(gate: GateResult, result: PositionsResult, answers: Sequence[Answer]) -> bool:
    """Whether the positions in which its candidate did worse belong to this set."""
    if not gate.worst_answers or gate.game != result.game:
        return False
    own = _answers_of(gate.candidate, result, result.conditions, answers, reference=False)
    return gate.conditions in (None, result.conditions) and gate.worst_answers[0].position in own


def _gate(gate: GateResult) -> dict[str, Any]:
    return {
        "candidate": gate.candidate,
        "baseline": gate.settings.baseline_player,
        "worse": [answer.position for answer in gate.worst_answers],
    }


def _players(
    result: PositionsResult, answers: Sequence[Answer], gates: Sequence[GateResult]
) -> list[_Player]:
    """The rows, then any baselines that are not among them, and then the references."""
    players = []
    for row in result.rows:
        own = _answers_of(row.name, result, result.conditions, answers, reference=False)
        players.append(_Player(row.name, own))
    for gate in gates:
        name, of_a_run = gate.settings.baseline_player, bool(gate.settings.baseline_run)
        conditions = gate.baseline_conditions or result.conditions
        own = _answers_of(name, result, conditions, answers, reference=of_a_run)
        if own and all(player.name != name for player in players):
            players.append(_Player(name, own))
    for row in result.references:
        own = _answers_of(row.name, result, result.conditions, answers, reference=True)
        players.append(_Player(row.name, own, reference=True))
    return players


def _answers_of(
    name: str,
    result: PositionsResult,
    conditions: Conditions,
    answers: Sequence[Answer],
    *,
    reference: bool,
) -> dict[str, Answer]:
    wanted, found = (name, reference, result.game, result.seed, conditions), []
    for each in answers:
        if (each.player, each.reference, each.game, each.seed, each.conditions) == wanted:
            found.append(each)
    return {each.position: each for each in sorted(found, key=lambda each: each.index)}


def _skills_by_position(answers: dict[str, Answer]) -> dict[str, dict[str, bool]]:
    passed: dict[str, dict[str, bool]] = defaultdict(dict)
    for position, answer in answers.items():
        for key, grade in skill_grades(answer, answers).items():
            passed[position][key] = grade.passed
    return passed


def _system_prompts(answers: dict[str, Answer]) -> dict[str, list[str | None]]:
    """That of each attempt of each answer. An attempt holds it only if it differs from the last."""
    prompts: dict[str, list[str | None]] = {}
    latest = None
    for position, answer in answers.items():
        prompts[position] = []
        for attempt in answer.attempts:
            latest = attempt.get("system", latest)
            prompts[position].append(latest)
    return prompts


def _listed(
    position: Answer,
    block: int,
    players: Sequence[dict[str, Answer]],
    skills: Sequence[dict[str, dict[str, bool]]],
) -> dict[str, Any]:
    name = position.position
    answers: list[dict[str, Any] | None] = []
    for own, passed in zip(players, skills, strict=True):
        answer = own.get(name)
        if answer:
            answers.append({"words": answer.words, "loss": answer.loss, "skills": passed[name]})
        else:
            answers.append(None)
    return {
        "id": name,
        "block": block,
        "phase": position.phase,
        "scored": position.weight > 0,
        "original": position.twin and position.twin.original,
        "answers": answers,
    }


def _block(
    game: Game[Any],
    positions: Sequence[Answer],
    players: Sequence[dict[str, Answer]],
    systems: Sequence[dict[str, list[str | None]]],
) -> dict[str, Any]:
    places: dict[str | None, int] = {}  # A system prompt is long, so each is written once.
    shown = []
    for position in positions:
        name = position.position
        answers: list[dict[str, Any] | None] = []
        for own, prompts in zip(players, systems, strict=True):
            answer = own.get(name)
            if answer:
                sent = [places.setdefault(prompt, len(places)) for prompt in prompts[name]]
                answers.append(_fields(answer, _OF_ANSWER) | {"systems": sent})
            else:
                answers.append(None)
        words = [game.describe(action) for action in position.legal_actions]
        own_keys = {"id": name, "answers": answers, "legal_words": words}
        shown.append(_fields(position, _OF_POSITION) | own_keys)
    return {"systems": list(places), "positions": shown}


def _fields(answer: Answer, keys: Sequence[str]) -> dict[str, Any]:
    return {key: getattr(answer, key) for key in keys}
