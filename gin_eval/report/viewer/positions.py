"""The viewer's data for sets of positions.

A set has one script that lists it, with just enough to filter by, and one for each block of
positions, with the prompts and replies. So a large set opens as quickly as a small one.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from pydantic_core import to_json

from gin_eval.report import wording
from gin_eval.report.links import set_key
from gin_eval.results.positions import Answer, PositionsResult
from gin_eval.results.work import skill_grades

POSITIONS_IN_SCRIPT = 50
_OF_POSITION = ("phase", "view", "legal_actions", "best", "best_words", "chance_loss")
_OF_ANSWER = ("action", "words", "given_up", "loss", "prompt", "attempts")

Write = Callable[[str, str], str]
"""Takes a script's name and text, and gives its address."""


def write_set(result: PositionsResult, answers: Sequence[Answer], write: Write) -> dict[str, Any]:
    """The set's entry in the catalogue. `answers` may include those to other sets."""
    key = set_key(result)
    rows = [*result.rows, *result.references]
    players = _by_player(result, answers)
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
        scripts.append(script(number, _block(block, players, systems)))
    size = wording.counted(result.count, "position")
    return {
        "key": key,
        "game": result.game,
        "title": result.title,
        "scope": f"{size} from seed {result.seed}; {wording.differences(result.conditions)}",
        "skills": [skill.model_dump() for skill in result.skills],
        "players": [
            {"name": row.name, "label": wording.name(row), "reference": n >= len(result.rows)}
            for n, row in enumerate(rows)
        ],
        "listing": script("list", listing),
        "blocks": scripts,
    }


def _by_player(result: PositionsResult, answers: Sequence[Answer]) -> list[dict[str, Answer]]:
    """In the order of the rows and then the references, each by the position's id."""
    found: dict[tuple[bool, str], dict[str, Answer]] = defaultdict(dict)
    for answer in sorted(answers, key=lambda answer: answer.index):
        same_game = (answer.game, answer.seed) == (result.game, result.seed)
        if same_game and answer.conditions == result.conditions:
            found[answer.reference, answer.player][answer.position] = answer
    players = [found[False, row.name] for row in result.rows]
    return players + [found[True, row.name] for row in result.references]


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
        shown.append(_fields(position, _OF_POSITION) | {"id": name, "answers": answers})
    return {"systems": list(places), "positions": shown}


def _fields(answer: Answer, keys: Sequence[str]) -> dict[str, Any]:
    return {key: getattr(answer, key) for key in keys}
