"""`gin-eval play`: a person against one of an eval file's players."""

import getpass
import math
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from gin_eval.cassettes.store import DEFAULT_RUN, CassetteStore
from gin_eval.cli.common import Cassettes, Run, check_run_name, load_evals
from gin_eval.cli.terminal_game.next_game import find_rival, next_game
from gin_eval.cli.terminal_game.screen import Screen
from gin_eval.cli.terminal_game.sitting import play_in_terminal
from gin_eval.common.naming import printable, slug
from gin_eval.engine.play import PlayedGame
from gin_eval.evalfile.people import find_person, people_in
from gin_eval.evalfile.study import EvalFile
from gin_eval.players.protocol import PlayerSpec
from gin_eval.runner.budget import budget_for


def play(
    eval_file: Annotated[Path, Argument(exists=True, dir_okay=False, help="An eval file.")],
    against: Annotated[
        str | None, Option("--against", "--opponent", help="One of its players, by name or id.")
    ] = None,
    name: Annotated[
        str | None, Option(help="Yours. Default: the file's one `type: human`, or your login.")
    ] = None,
    seed: Annotated[
        int | None, Option(min=0, max=2**53 - 1, help="Default: the first that is new to you.")
    ] = None,
    budget: Annotated[
        float | None,
        Option("--budget", "--gin-budget", min=0, help="Cap on this sitting's spending, in USD."),
    ] = None,
    cassettes: Cassettes = Path("cassettes"),
    run: Run = DEFAULT_RUN,
) -> None:
    """Play one game in the terminal. Quit at any time: the same command resumes."""
    study, store = load_evals([eval_file]), CassetteStore(cassettes, check_run_name(run))
    file = study.files[eval_file]
    if name is None:
        people = people_in(file)
        name = people[0].id if len(people) == 1 else getpass.getuser()
    person, rival = find_person(study, name), find_rival(file, against)
    if budget is not None and not math.isfinite(budget):
        raise BadParameter("write a number of dollars, such as 0.50", param_hint="--budget")
    plan = next_game(file, rival, person, store, seed)
    cap = budget_for(budget, file.budget_usd, file.label)
    seat, screen = plan.players.index(person), Screen(plan.table)
    screen.say(
        f"{'Resuming ' * store.journal(plan.stem).exists()}{plan.table.game.title}: "
        f"{person.name} against {rival.spec.name}, seed {plan.seed}. Type help for help."
    )
    if played := play_in_terminal(plan, seat, cap, store, screen):
        screen.say(f"\n{_result(played, seat)} To count it on the leaderboard:")
        print(f"  {_report_command(file, person, store)}")
    else:
        screen.say("\nThe game is saved. The same command resumes it.")


def _result(played: PlayedGame, seat: int) -> str:
    outcome, opponent = played.outcome, played.plan.players[1 - seat].name
    verdict = {seat: "You won", 1 - seat: f"{opponent} won", None: "A draw"}[outcome.winner]
    how = " by forfeit" * bool(played.forfeited_by)
    scores = f"you {outcome.scores[seat]}, {opponent} {outcome.scores[1 - seat]}"
    return f"Game over. {verdict}{how}: {scores}."


def _report_command(file: EvalFile, person: PlayerSpec, store: CassetteStore) -> str:
    """One that spends nothing, and does not fail on the file's unplayed games."""
    words = ["pytest", file.label, "--gin-offline"]
    if file.gate or not all(case.is_recorded(store) for case in file.cases):
        words += ["-k", slug(person.id)]
    if store.run != DEFAULT_RUN:
        words.append(f"--gin-run={store.run}")
    if store.root != Path("cassettes"):
        words.append(f"--gin-cassettes={store.root}")
    return printable(shlex.join(words))
