"""`gin-eval run`: compare models with one command. It writes eval files and calls `evaluate`."""

import shutil
import sys
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated
from uuid import uuid4

from typer import Argument, Option, echo

from gin_eval.cli.common import check_run_name, from_here, project_evals, say
from gin_eval.cli.run_file import DEFAULT_POSITIONS, Wanted, games_named
from gin_eval.common.errors import EvalFileError, GinEvalError, UnfinishedError
from gin_eval.common.files import write_atomically
from gin_eval.common.naming import slug
from gin_eval.common.project import EVALS, project_root, relative_path
from gin_eval.evalfile import written
from gin_eval.evalfile.schema import DEFAULT_GAME, MAX_POSITIONS, MAX_SEEDS
from gin_eval.evalfile.study import load_study
from gin_eval.providers.client import obstacle
from gin_eval.providers.endpoint import Endpoint
from gin_eval.providers.names import name_warning, unknown_provider
from gin_eval.providers.routes import route_of
from gin_eval.report.terminal import leaderboard_text
from gin_eval.results.saved_run import SavedRun
from gin_eval.runner.account import needs_a_price
from gin_eval.runner.evaluate import evaluate
from gin_eval.runner.run import Commands, Run
from gin_eval.runner.suite import RunOptions, Suite

_GIVE_A_PRICE = "add --price IN,OUT, which then counts for every model named."

Models = Annotated[list[str], Argument(metavar="MODEL...", help="LiteLLM names, or bot:NAME.")]
Games = Annotated[
    list[str] | None,
    Option("--game", help=f"Give it once for each game, or `all`. Default: {DEFAULT_GAME}."),
]
Positions = Annotated[
    int | None,
    Option(min=1, max=MAX_POSITIONS, help=f"Of each game. Default: {DEFAULT_POSITIONS}."),
]
Seeds = Annotated[
    int | None,
    Option("--games", min=1, max=MAX_SEEDS, help="Play whole games on this many seeds instead."),
]
Dollars = Annotated[
    float | None,
    Option("--budget", "--gin-budget", min=0, help="The most to spend, in dollars. Default: 10."),
]
Estimate = Annotated[bool, Option("--estimate", help="Say what it would cost, and ask nothing.")]


def run(
    models: Models,
    game: Games = None,
    positions: Positions = None,
    games: Seeds = None,
    budget: Dollars = None,
    estimate: Estimate = False,
    api_base: Annotated[str | None, Option(help="The address of a server of your own.")] = None,
    price: Annotated[str | None, Option(help="IN,OUT: dollars for a million tokens.")] = None,
    max_tokens: Annotated[int | None, Option(min=1, help="The cap on one reply.")] = None,
    name: Annotated[str, Option(help="It writes evals/NAME.yaml.")] = "run",
) -> None:
    """Compare models, and say which is better. Running it again buys nothing twice."""
    root, models = project_root(Path.cwd()), list(dict.fromkeys(models))
    wanted = Wanted(models, positions, games, api_base, price, max_tokens)
    name = check_run_name(name, "--name")
    texts = _eval_files(wanted, games_named(game or [DEFAULT_GAME]), name, root)
    suite = _trial_suite(texts, root, budget)
    preview = Run(suite, list(suite.tests.values()), Commands("", ""))
    to_ask = _to_ask(suite)
    _check_models(to_ask, will_call=not estimate)
    if estimate:
        say("\n".join(preview.estimate()))
        return
    for path in texts:
        written.check_replaceable(name, path)
    removed = written.replace_files(name, texts)
    first, *others = texts
    say(f"Wrote {first}{f' and {len(others)} more' if others else ''}.")
    if removed:
        say(f"Removed the last command's {', '.join(map(str, removed))}. No recording is lost.")
    _warn_of_clashes(texts)
    if to_ask:
        say(preview.estimate()[0])
    try:
        evaluate(list(texts), budget_usd=budget)
    except UnfinishedError:
        _show(root, models if api_base else ())
        raise
    except KeyboardInterrupt:
        say("Stopped. Every reply that came is kept, so run the same command again to go on.")
        raise
    # Checkpoints on one's own server are read in their order.
    _show(root, models if api_base else ())


def _eval_files(wanted: Wanted, games: Sequence[str], name: str, root: Path) -> dict[Path, str]:
    texts = {}
    for game in games:
        path = from_here(root / EVALS / f"{name}{f'-{slug(game)}' if games[1:] else ''}.yaml")
        if path in texts:
            raise GinEvalError(f"Two games would share {path}. Run them under two names.")
        texts[path] = written.as_text(name, wanted.file_for(game, root / EVALS))
    return texts


def _trial_suite(texts: dict[Path, str], root: Path, budget: float | None) -> Suite:
    """Read from drafts, so that an estimate or a mistake leaves the last command's files."""
    drafts = {}
    try:
        for path, text in texts.items():
            draft = root / EVALS / f"_{uuid4().hex}.yaml"
            drafts[str(draft)] = relative_path(path, root)
            write_atomically(draft, text.encode())
        folders = str(root / "cassettes"), str(root / "reports")
        suite = Suite(RunOptions(drafts, [], *folders, budget=budget, root=str(root)))
    finally:
        for file in drafts:
            Path(file).unlink(missing_ok=True)
    if suite.study.errors:
        raise EvalFileError(next(iter(suite.study.errors.values())))
    return suite


def _warn_of_clashes(own: Collection[Path]) -> None:
    """A name has one behaviour in a project, and other files may have the same models."""
    others = [path for path in project_evals() if path not in own]
    if not others:
        return
    errors = load_study({path: str(path) for path in [*others, *own]}).errors
    for path in own:
        if path in errors:
            say(f"Warning: `pytest evals` cannot run this with your other files. {errors[path]}")
            return


def _to_ask(suite: Suite) -> list[Endpoint]:
    endpoints: dict[str, Endpoint] = {}
    for test in suite.tests.values():
        for job in test.schedule.jobs():
            if job.needs_recording(suite.store):
                endpoints |= {endpoint.player: endpoint for endpoint in job.endpoints}
    return list(endpoints.values())


def _check_models(endpoints: Sequence[Endpoint], *, will_call: bool) -> None:
    problems = []
    for endpoint in endpoints:
        config = endpoint.config
        if route_of(config) is None:
            problems.append(unknown_provider(config.model))
            continue
        warning = name_warning(config, datetime.now(UTC).date())
        blocked = obstacle(config) if will_call else None
        # An address that is unset would otherwise look like an unknown model.
        if needs_a_price(endpoint) and not (blocked and config.api_base):
            cause = warning or f"The price of {endpoint.player} is unknown."
            problems.append(f"{cause} If the name is right, {_GIVE_A_PRICE}")
        elif blocked:
            advice = " Set it, or write it in .env." if blocked.kind == "bad_key" else ""
            problems.append(f"{endpoint.player}: {blocked}{advice}")
        elif warning:
            say(f"Warning: {warning}")
    if problems:
        raise GinEvalError("\n".join([*problems, "No call was made."]))


def _show(root: Path, order: Sequence[str]) -> None:
    results, width = SavedRun(root / "reports").results(), shutil.get_terminal_size().columns
    colour = sys.stdout.isatty()
    text = leaderboard_text(results, width=width, colour=colour, verbosity=0, order=order)
    echo(text.rstrip("\n"))
    say(f"Report: {from_here(root / 'reports' / 'report.html')}")
