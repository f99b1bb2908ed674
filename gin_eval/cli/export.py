"""`gin-eval export`: CSV tables, and chat examples and tasks for fine-tuning."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from typer import BadParameter, Option

from gin_eval.cassettes.store import DEFAULT_RUN
from gin_eval.cli.common import Reports, Run, saved_run, say
from gin_eval.common.errors import GinEvalError
from gin_eval.common.files import writing_atomically
from gin_eval.common.phrases import counted
from gin_eval.evalfile.schema import DEFAULT_GAME
from gin_eval.report.export.chat import Selection, write_chats
from gin_eval.report.export.tables import write_tables
from gin_eval.results.records import GameRecord
from gin_eval.results.saved_run import GAMES_FILE, POSITIONS_FILE, SavedRun
from gin_eval.training import tasks

app = typer.Typer(no_args_is_help=True, help="Export the games of a report, or tasks for training.")

Out = Annotated[
    Path | None,
    Option("--out", "-o", file_okay=False, help="A folder. Default: export, among the reports."),
]


@app.command("csv")
def export_csv(reports: Reports = Path("reports"), run: Run = DEFAULT_RUN, out: Out = None) -> None:
    """Tables of games, of each player's part in them, of moves, hands or rounds, and positions."""
    saved = saved_run(reports, run)
    games = saved.games() if (saved.folder / POSITIONS_FILE).exists() else _games(saved)
    for path, rows in write_tables(saved, games, out or saved.folder / "export").items():
        say(f"{path}: {rows:,} rows")


@app.command("chat")
def export_chat(
    players: Annotated[
        list[str], Option("--player", help="Whose moves, by name or id. Repeat it for several.")
    ],
    max_loss: Annotated[
        float | None, Option(min=0, help="Keep moves graded within this many points of the best.")
    ] = None,
    validation: Annotated[float, Option(help="The share of seeds that is held out.")] = 0.1,
    game: Annotated[str | None, Option(help="Only this game, if the reports hold several.")] = None,
    reports: Reports = Path("reports"),
    run: Run = DEFAULT_RUN,
    out: Out = None,
) -> None:
    """train.jsonl and validation.jsonl, split by seed, with one decision a line."""
    if not 0 <= validation < 1:
        raise BadParameter("write a share from 0 to below 1", param_hint="--validation")
    if max_loss is not None and math.isnan(max_loss):
        raise BadParameter("write a number of points", param_hint="--max-loss")
    saved = saved_run(reports, run)
    out, wanted = out or saved.folder / "export", Selection(players, game, max_loss)
    written = write_chats(saved, _games(saved), wanted, validation, out)
    for split, seeds in written.seeds.items():
        say(f"{out / split}.jsonl: {counted(written.examples[split], 'example')}{_span(seeds)}")
    if written.left_out:
        say(f"Left out: {', '.join(f'{n:,} {why}' for why, n in written.left_out.items())}.")
    if written.fake:
        say("Warning: the fake provider made some of these moves.")
    highest = max(seed for seeds in written.seeds.values() for seed in seeds)
    say(f"Judge the tuned model on seeds from {highest + 1} up, which neither file holds.")


@app.command("tasks")
def export_tasks(
    game: Annotated[str, Option(help="Any game that has positions.")] = DEFAULT_GAME,
    count: Annotated[int, Option(min=1, help="How many. A larger count extends a smaller.")] = 1000,
    seed: Annotated[int, Option(min=0, help="Another seed gives other tasks.")] = 1,
    out: Annotated[Path, Option("--out", "-o", dir_okay=False, help="A file.")] = Path(
        "tasks.jsonl"
    ),
) -> None:
    """Positions for supervised training, one a line, with the best action as the answer."""
    wanted = tasks(game, count, seed)
    with writing_atomically(out) as file:
        for task in wanted:
            answer = {"role": "assistant", "content": json.dumps(task.best_action)}
            line = {
                "id": task.id,
                "messages": [*task.messages, answer],
                "legal_actions": task.legal_actions,
                "losses": task.losses,
                "weight": task.weight,
            }
            file.write(f"{json.dumps(line)}\n".encode())
    say(f"{out}: {counted(count, 'task')}")


def _games(saved: SavedRun) -> list[GameRecord]:
    games = saved.games()
    if not games:
        advice = "Run the evals first."
        if (saved.folder / POSITIONS_FILE).exists():
            advice = "Examples come from games, not positions: add `seeds` to the eval file."
        raise GinEvalError(f"{saved.folder / GAMES_FILE} holds no game. {advice}")
    return games


def _span(seeds: Sequence[int]) -> str:
    if len(seeds) > 1:
        return f" from {len(seeds):,} seeds, {seeds[0]} to {seeds[-1]}"
    return f" from seed {seeds[0]}" if seeds else ""
