"""`gin-eval play`: which game a person plays, against one of an eval file's players."""

import getpass
import math
import shlex
from itertools import chain, count
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from gin_eval.cassettes.store import DEFAULT_RUN, CassetteStore
from gin_eval.cli.common import Cassettes, Run, check_run_name, load_evals
from gin_eval.cli.screen import Screen
from gin_eval.cli.terminal_game import play_in_terminal
from gin_eval.common.errors import GinEvalError, RecordingError
from gin_eval.common.naming import printable, slug
from gin_eval.common.settings import unknown
from gin_eval.evalfile.people import (
    find_person,
    game_against,
    people_in,
    peoples_games,
    person_in,
    rivals_in,
)
from gin_eval.evalfile.study import EvalFile, Seated
from gin_eval.jobs.game.plan import GamePlan
from gin_eval.jobs.game.play import PlayedGame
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
    person, rival = find_person(study, name), _find_rival(file, against)
    if rival.spec.frozen:
        raise GinEvalError(f"{rival.spec.name} is frozen, so it plays no new game.")
    if budget is not None and not math.isfinite(budget):
        raise BadParameter("write a number of dollars, such as 0.50", param_hint="--budget")
    plan = _next_game(file, rival, person, store, seed)
    cap = budget_for(budget, file.budget_usd, file.label)
    seat, screen = plan.players.index(person), Screen(plan.table)
    resuming = "Resuming " if store.journal(plan.stem).exists() else ""
    screen.say(
        f"{resuming}{plan.table.game.title}: "
        f"{person.name} against {rival.spec.name}, seed {plan.seed}. Type help for help."
    )
    played = play_in_terminal(plan, seat, cap, store, screen)
    if played:
        screen.say(f"\n{_result(played, seat)} To count it on the leaderboard:")
        print(f"  {_report_command(file, person, store)}")
    else:
        screen.say("\nThe game is saved. The same command resumes it.")


def _result(played: PlayedGame, seat: int) -> str:
    outcome, opponent = played.outcome, played.plan.players[1 - seat].name
    verdict = {seat: "You won", 1 - seat: f"{opponent} won", None: "A draw"}[outcome.winner]
    how = " by forfeit" if played.forfeited_by else ""
    scores = f"you {outcome.scores[seat]}, {opponent} {outcome.scores[1 - seat]}"
    return f"Game over. {verdict}{how}: {scores}."


def _report_command(file: EvalFile, person: PlayerSpec, store: CassetteStore) -> str:
    """One that spends nothing, and does not fail on the file's unplayed games."""
    words = ["pytest", file.label, "--gin-offline"]
    if file.gate or file.adaptive or not all(case.is_recorded(store) for case in file.cases):
        words += ["-k", slug(person.id)]
    if store.run != DEFAULT_RUN:
        words.append(f"--gin-run={store.run}")
    if store.root != Path("cassettes"):
        words.append(f"--gin-cassettes={store.root}")
    return printable(shlex.join(words))


def _find_rival(file: EvalFile, name_or_id: str | None) -> Seated:
    """In a sweep, at the first of its tables."""
    by_id: dict[str, Seated] = {}
    by_name: dict[str, Seated] = {}
    for rival in rivals_in(file):
        by_id.setdefault(rival.spec.id, rival)
        by_name.setdefault(rival.spec.name, rival)
    known, names = by_id | by_name, list(by_name)
    if name_or_id is None and len(names) > 1:
        raise GinEvalError(f"Choose an opponent with --against: {', '.join(names)}.")
    if name_or_id is not None and name_or_id not in known:
        raise GinEvalError(f"{file.label}: {unknown('opponent', name_or_id, known)}")
    return known[name_or_id or names[0]]


def _next_game(
    file: EvalFile, rival: Seated, person: PlayerSpec, store: CassetteStore, seed: int | None = None
) -> GamePlan:
    """An unfinished one, or else one on a seed that is new to the person."""
    games, problems = peoples_games(store)
    if problems:
        raise RecordingError(problems[0])
    seen, against_rival = set(), []
    for game in games:
        seat, id = person_in(game)
        if game["game"] != rival.table.game_name or id != person.id:
            continue
        seen.add(game["seed"])  # Against anyone, since a seed always deals the same.
        plan = game_against(rival, person, game["seed"], seat)
        if plan.identity == game:
            against_rival.append(plan)
    for plan in against_rival:
        if not plan.needs_recording(store):
            continue
        if seed not in (None, plan.seed):
            raise GinEvalError(
                f"Your game against {rival.spec.name} on seed {plan.seed} is unfinished. "
                "Leave out --seed to finish it first."
            )
        return plan
    if seed in seen:
        raise GinEvalError(
            f"{person.name} has been dealt seed {seed} before, and would know what is coming. "
            "Leave out --seed to get a new one."
        )
    if seed is None:
        seed = next(s for s in chain(file.seeds, count(max(file.seeds) + 1)) if s not in seen)
    # Seats alternate, since a person cannot play a mirrored game without knowing the deal.
    return game_against(rival, person, seed, seat=len(against_rival) % 2)
