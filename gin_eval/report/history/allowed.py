"""What may be published of the results. Whatever is not named here or in `fields` stays private."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel

from gin_eval.cassettes.store import DEFAULT_RUN
from gin_eval.common.phrases import counted
from gin_eval.players.prompts import PARTS
from gin_eval.report.changes import changed_settings
from gin_eval.report.history import fields
from gin_eval.report.history.timeline import UNPUBLISHED_SETTINGS, History
from gin_eval.report.output import NO_RUN, OTHER_GAMES
from gin_eval.report.warnings import record_warnings
from gin_eval.results.gate import GateResult
from gin_eval.results.models import Results
from gin_eval.results.positions import Answer
from gin_eval.results.records import Conditions, GameRecord
from gin_eval.results.run_summary import RunSummary
from gin_eval.results.saved_run import Line
from gin_eval.results.work import Work

Model = TypeVar("Model", bound=BaseModel)

NOT_PUBLISHED = "[not published]"


class Allowed:
    """Gives the published form of each thing.

    `own_texts` adds users' own prompts, and what agents and people wrote.
    """

    def __init__(self, *, own_texts: bool) -> None:
        self._own_texts = own_texts

    def game(self, game: GameRecord) -> GameRecord:
        return GameRecord.model_validate(game.details | _listed(game))

    def answer(self, answer: Answer) -> Answer:
        shown = self._texts_shown(answer.conditions, answer.player_type, answer.settings)
        texts = {
            "prompt": answer.prompt if "prompt" in shown else answer.prompt and NOT_PUBLISHED,
            "attempts": [_attempt(attempt, shown) for attempt in answer.attempts],
        }
        return _with(answer, texts)

    def move(self, game: GameRecord, line: Line) -> Line:
        seat = game.seats[line["seat"]]
        shown = self._texts_shown(game.conditions, seat.type, seat.settings)
        move = {}
        for key, value in line.items():
            # A game says where a move lies by numbers under its own keys, such as `hand`.
            if key in fields.OF_A_MOVE or key in shown or isinstance(value, int):
                move[key] = value
            elif key == "prompt":
                move[key] = NOT_PUBLISHED
        return move | {"attempts": [_attempt(attempt, shown) for attempt in line["attempts"]]}

    def results(self, results: Results, published: Work) -> Results:
        """Warnings can quote anything, so they are worked out again from what is `published`."""
        warnings = record_warnings(published)
        warnings += [each for each in results.run.warnings if each in (NO_RUN, OTHER_GAMES)]
        others = set(results.run.warnings) - set(warnings)
        for gate in results.gates:
            others.update(gate.warnings)
        if others:
            warnings.append(f"The publisher's own report has {counted(len(others), 'warning')}.")
        gates = [self._gate(gate) for gate in results.gates]
        shown = _with(results, {"run": _run(results.run, warnings), "gates": gates})
        return shown.with_prompt_names(results.prompt_names if self._own_texts else {})

    def history(self, history: History) -> History:
        shown = _with(history, {})
        for model, whole in zip(shown.models, history.models, strict=True):
            for index, point in enumerate(model.points[1:], 1):
                keys = list(changed_settings(model.points[index - 1].settings, point.settings))
                if set(whole.points[index].changed_settings) - set(keys):
                    keys.append(UNPUBLISHED_SETTINGS)
                point.changed_settings = keys
                if self._own_texts:
                    point.changed_prompts = whole.points[index].changed_prompts
        return shown

    def _gate(self, gate: GateResult) -> GateResult:
        prompt_diff = gate.prompt_diff if self._own_texts else []
        lines = []
        for label, text in gate.lines:
            # The cause of a `fail` is a limit. That of an `error` may be a provider's words.
            is_limit = label == "Cause" and gate.verdict == "fail"
            if label in fields.GATE_LINES or is_limit or text in prompt_diff:
                lines.append((label, text))
        summary = "\n".join([gate.headline, *(f"{label}: {text}" for label, text in lines)])
        texts = {"lines": lines, "summary": summary, "prompt_diff": prompt_diff, "warnings": []}
        return _with(gate, texts | {"changed": prompt_diff})

    def _texts_shown(
        self, conditions: Conditions, type: str, settings: Mapping[str, Any]
    ) -> set[str]:
        """The keys of a player's moves and attempts whose text is published."""
        if self._own_texts:
            return {*fields.SENT, *fields.REPLIED, "calls"}
        members = settings["members"] if type == "ensemble" else [{**settings, "type": type}]
        if any(member["type"] not in ("llm", "bot") for member in members):
            return set()
        is_built_in = conditions.prompts.startswith("v")
        for member in members:
            is_built_in &= not any(part in member.get("prompts", {}) for part in PARTS)
        return {*fields.REPLIED, *(fields.SENT if is_built_in else ())}


def _attempt(attempt: Mapping[str, Any], shown: set[str]) -> dict[str, Any]:
    kept = {}
    for key, value in attempt.items():
        if key in fields.OF_AN_ATTEMPT or key in shown:
            kept[key] = value
        elif key in (*fields.SENT, "reply"):
            kept[key] = value and NOT_PUBLISHED
    return kept


def _run(run: RunSummary, warnings: list[str]) -> RunSummary:
    """Commands and cases name the publisher's files, and reasons quote providers and agents."""
    whole = "pytest EVAL_FILES" + ("" if run.name == DEFAULT_RUN else f" --gin-run={run.name}")
    left_out = []
    for each in run.left_out:
        case = each.case.partition("::")[2]
        left_out.append({"case": case, "reason": "The reason is in the publisher's own report."})
    texts = {
        "host": "",
        "command": whole,
        "whole_command": whole,
        "replay_command": f"{whole} --gin-offline" + " --gin-partial" * bool(run.continue_command),
        "left_out": left_out,
        "warnings": warnings,
    }
    return _with(run, texts)


def _with(model: Model, stand_ins: Mapping[str, Any]) -> Model:
    """Its listed fields and `stand_ins`. Any other field has its default."""
    return type(model).model_validate({**_listed(model), **stand_ins})


def _listed(value: Any) -> Any:
    """As plain data, with only the listed fields of every model inside it."""
    if isinstance(value, list | tuple):
        return [_listed(item) for item in value]
    if isinstance(value, dict):
        return {key: _listed(item) for key, item in value.items()}
    if not isinstance(value, BaseModel):
        return value
    kept = {}
    for name in fields.PUBLISHED.get(type(value).__name__, "").split():
        kept[name] = _listed(getattr(value, name))
    if isinstance(getattr(value, "settings", None), dict) and "settings" in kept:
        kept["settings"] = _settings(kept["settings"])
    if "reported_models" in type(value).model_fields:
        kept["reported_models"] = []
    return kept


def _settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A player's, a member's or a judge's."""
    kept = _known(settings, fields.SETTINGS)
    if "bot" in settings and settings.keys() <= {"id", "type", "bot", "noise", "options"}:
        kept = dict(settings)  # Its game has checked its options.
    if "phases" in settings and "members" in settings:
        kept["phases"] = settings["phases"]
    members, models = settings.get("members"), settings.get("models")
    # A player from another package may mean something else by these keys.
    if isinstance(members, list):
        kept["members"] = [_settings(each) for each in members if isinstance(each, dict)]
    if "agent" in settings and isinstance(models, dict):
        kept["models"] = {name: _settings(each) for name, each in models.items()}
    return kept


def _known(settings: Mapping[str, Any], allowed: tuple[str, ...], at: str = "") -> dict[str, Any]:
    kept = {}
    for key, value in settings.items():
        if isinstance(value, dict):
            inner = _known(value, allowed, f"{at}{key}.")
            if inner:
                kept[key] = inner
        elif at + key in allowed and not isinstance(value, list):
            kept[key] = value
    return kept
