"""`gin-eval prompts`: the templates to start from, and what a player is sent."""

import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from gin_eval.cli.common import from_here, load_evals, say
from gin_eval.common.errors import GinEvalError
from gin_eval.common.files import write_atomically
from gin_eval.common.naming import slug
from gin_eval.common.settings import unknown
from gin_eval.evalfile.discovery import project_root
from gin_eval.evalfile.schema import DEFAULT_GAME
from gin_eval.evalfile.study import EvalFile, Seated
from gin_eval.games.protocol import View
from gin_eval.games.registry import game_type, why_unplayable
from gin_eval.jobs.positions import sets
from gin_eval.jobs.table import Table
from gin_eval.players.conversation import Conversation
from gin_eval.players.model import ModelSpec
from gin_eval.players.prompts import (
    SHARED_NAMES,
    WithPrompts,
    built_in_prompts,
    members_of,
    prompts_of,
    template_warnings,
)
from gin_eval.results.records import Conditions

_SHARED_MEANINGS = (
    "the legal actions, as one JSON object on each line",
    "what was wrong with the last reply (in feedback only)",
    "the last reply (in feedback only)",
)


def prompts(
    eval_file: Annotated[
        Path | None,
        Argument(exists=True, dir_okay=False, help="Show what this file's players are sent."),
    ] = None,
    player: Annotated[str | None, Option(help="Show only this player, by name or id.")] = None,
    position: Annotated[int, Option(min=1, max=100_000, help="Which position to show.")] = 1,
    game: Annotated[str | None, Option(help="Whose templates. Default: gin_rummy.")] = None,
    out: Annotated[
        Path | None, Option(help="Where to write them. Default: evals/prompts/GAME.")
    ] = None,
) -> None:
    """Write out the built-in templates or, given an eval file, show its prompts with no call."""
    if eval_file is None:
        if player or position != 1:
            raise GinEvalError("Name the eval file too: gin-eval prompts FILE --player NAME")
        _write_templates(game or DEFAULT_GAME, out)
    elif game or out:
        raise GinEvalError("--game and --out are for writing the templates. Leave out the file.")
    else:
        for file in load_evals([eval_file]).files.values():
            _show(file, player, position)


def _write_templates(name: str, folder: Path | None) -> None:
    problem = why_unplayable(name)
    if problem:
        raise GinEvalError(problem)
    table = Table(name, Conditions(), built_in_prompts(game_type(name)))
    folder = folder or from_here(project_root(Path.cwd()) / "evals" / "prompts" / slug(name))
    for part, text in table.prompts.texts.items():
        path = folder / f"{part}.txt"
        if path.exists() or path.is_symlink():
            say(f"Kept {path}, which was there already.")
        else:
            write_atomically(path, text.encode())
            say(f"Wrote {path}")
    say("\nThese names are filled in, here with the values of one position:")
    examples = table.game.prompt_names(table.sample_views[len(table.sample_views) // 4])
    for key, value in examples.items():
        say(f"  {f'{{{key}}}':<24}{textwrap.shorten(value, 70) or '(empty here)'}")
    for key, meaning in zip(SHARED_NAMES, _SHARED_MEANINGS, strict=True):
        say(f"  {f'{{{key}}}':<24}{meaning}")
    say(
        "\nEdit one, and give it to a player by its path from the eval file's folder, as in "
        f"`prompts: {{system: prompts/{name}/system.txt}}`. To see what is then sent: "
        "gin-eval prompts FILE"
    )


def _show(file: EvalFile, wanted: str | None, position: int) -> None:
    asked = [pair for pair in _in_seats(file) if isinstance(pair[1], WithPrompts)]
    if not asked:
        raise GinEvalError(f"{file.label} has no model or agent, so nobody is sent a prompt.")
    known = set()
    shown = 0
    for seat, spec in asked:
        names = {seat.spec.name, seat.spec.id, spec.name, spec.id}
        known |= names
        if wanted is not None and wanted not in names:
            continue
        table = seat.table
        view = _view(file, table, position)
        explain, note = False, None
        if isinstance(spec, ModelSpec):
            explain, note = spec.explain, "" if spec.memory == "notes" else None
        own = prompts_of(spec, table.prompts, table.game)
        if shown:
            say("")
        say(f"=== {_title(seat, spec)}, in position {position}")
        for message in Conversation(table.game, own, view, explain, note).messages:
            say(f"[{message['role']}]\n{message['content']}")
        shown += 1
    if not shown:
        raise GinEvalError(f"In {file.label}: {unknown('model or agent', wanted, known)}")
    for warning in prompt_warnings(file):
        say(f"Warning: {file.label}: {warning}")


def _view(file: EvalFile, table: Table, position: int) -> View:
    """Of the file's set of positions or, if it has none, of some games between bots."""
    seed = file.sweep.positions_seed
    if seed is not None:
        index, place = divmod(position - 1, sets.BLOCK_SIZE)
        view: View = sets.block(table.game, seed, index)[place].view
        return view
    return table.sample_views[(position - 1) % len(table.sample_views)]


def prompt_warnings(file: EvalFile) -> list[str]:
    """Each once, after the players whose templates have it."""
    found: dict[str, list[str]] = {}
    for seat, spec in _in_seats(file):
        table = seat.table
        own = prompts_of(spec, table.prompts, table.game)
        if own.is_custom and table.sample_views:
            for warning in template_warnings(own, table.game.prompt_names(table.sample_views[0])):
                found.setdefault(warning, [])
                if isinstance(spec, WithPrompts):
                    found[warning].append(_title(seat, spec))
    return [f"for {', '.join(who) or 'its players'}, {warning}" for warning, who in found.items()]


def _in_seats(file: EvalFile) -> Iterator[tuple[Seated, Any]]:
    for seat in file.players:
        for spec in members_of(seat.spec):
            yield seat, spec


def _title(seat: Seated, spec: Any) -> str:
    name = seat.spec.name if spec is seat.spec else f"{seat.spec.name}: {spec.name}"
    return f"{name} ({seat.tag.lstrip('-')})" if seat.tag else name
