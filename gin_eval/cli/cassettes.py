"""`gin-eval cassettes`: list, show, verify and prune."""

import json
import math
from pathlib import Path
from typing import Annotated

import typer
from filelock import Timeout
from typer import Argument, Option

from gin_eval.cassettes.calls import Call
from gin_eval.cassettes.store import (
    DEFAULT_RUN,
    JOURNAL_SUFFIX,
    REVIEW_PREFIX,
    CassetteStore,
    read_recording,
)
from gin_eval.cli.audit import audit
from gin_eval.cli.common import Cassettes, Evals, Run, load_evals, say
from gin_eval.common.errors import GinEvalError
from gin_eval.common.phrases import counted
from gin_eval.evalfile.people import with_people
from gin_eval.evalfile.study import Study
from gin_eval.gate.schedule import run_recorded
from gin_eval.results.records import games_digest

app = typer.Typer(no_args_is_help=True, help="Look at, check and tidy recordings.")


@app.command("list")
def list_recordings(
    cassettes: Cassettes = Path("cassettes"),
    run: Annotated[str | None, Option("--run", "--gin-run", help="Default: all runs.")] = None,
) -> None:
    """One line for each recording, finished or not."""
    for name in [run] if run else CassetteStore(cassettes, DEFAULT_RUN).runs() or [DEFAULT_RUN]:
        for path in _recordings(CassetteStore(cassettes, name)):
            try:
                state = "unfinished, " if path.suffix == JOURNAL_SUFFIX else ""
                say(f"{path}  {state}{_totals(read_recording(path).calls)}")
            except GinEvalError as error:
                say(str(error))


@app.command()
def show(
    recording: Annotated[Path, Argument(help="A cassette or a journal.")],
    prompts: Annotated[bool, Option(help="Also print what was sent.")] = False,
) -> None:
    """A game's settings, and each of its calls."""
    content = read_recording(recording)
    say(json.dumps(content.identity, indent=2, ensure_ascii=False))
    for number, call in enumerate(content.calls, 1):
        reading = call.failure or json.dumps(call.action)
        say(f"\nCall {number}: {call.player}, {call.at}, {call.latency_ms} ms: {reading}")
        for message in call.sent if prompts else ():
            say(f"[{message['role']}]\n{message['content']}")
        say(f"[reply]\n{call.text or ''}")
    say(f"\n{_totals(content.calls)}")


@app.command()
def verify(
    evals: Evals = None, cassettes: Cassettes = Path("cassettes"), run: Run = DEFAULT_RUN
) -> None:
    """Replay every cassette of a run, and print the digest that its report shows."""
    store = CassetteStore(cassettes, run)
    study = with_people(load_evals(evals), store) if evals or Path("evals").is_dir() else Study()
    plans = {store.cassette(plan.stem): plan for plan in study.recordable()}
    sound: dict[str, str] = {}
    reviews = faults = 0
    for path in _recordings(store):
        try:
            if path.suffix == JOURNAL_SUFFIX:
                say(f"{path} is unfinished: {_totals(read_recording(path).calls)}")
            elif path.name.startswith(REVIEW_PREFIX):
                audit(path, plans.get(path), store)
                reviews += 1
            else:
                sound.update([audit(path, plans.get(path), store)])
        except GinEvalError as error:
            say(str(error))
            faults += 1
    say(f"{len(sound) + reviews:,} cassettes are sound; {faults:,} recordings are not.")
    if faults:
        raise typer.Exit(1)
    if study.files:
        counted = {p.id for case in study.cases() if case.is_recorded(store) for p in case.plans}
        counted |= {game.id for gate in study.gates() for game in run_recorded(gate, store)[0]}
        sound = {id: replies for id, replies in sound.items() if id in counted}
    scope = "that the eval files count" if study.files else "in this run"
    say(f"Digest of the {len(sound):,} recorded games {scope}: {games_digest(sound) or 'none'}")


@app.command()
def prune(
    evals: Evals = None,
    cassettes: Cassettes = Path("cassettes"),
    run: Run = DEFAULT_RUN,
    delete: Annotated[bool, Option("--delete", "--yes", help="Delete what is listed.")] = False,
) -> None:
    """List a run's recordings that no eval file asks for. Only --delete removes them."""
    store, study = CassetteStore(cassettes, run), load_evals(evals)
    if any(gate.settings.baseline_run == run for gate in study.gates()):
        raise GinEvalError(f"The run {run} is a gate's baseline, which cannot be bought again.")
    wanted = {plan.stem for plan in with_people(study, store).recordable()}
    wanted |= set(map(store.stem, store.peoples_recordings()))  # No money buys these again.
    unused = [path for path in _recordings(store) if store.stem(path) not in wanted]
    for path in unused:
        say(str(path))
    files = ", ".join(file.label for file in study.files.values())
    say(f"{counted(len(unused), 'recording')} not asked for by {files}.")
    if delete:
        say(f"Deleted {sum(_delete(store, path) for path in unused):,}.")
    elif unused:
        say("Nothing was deleted. They were paid for: add --delete if you are sure.")


def _delete(store: CassetteStore, path: Path) -> bool:
    try:
        with store.lock(store.stem(path)):
            path.unlink()
    except Timeout:
        say(f"Kept {path}: it is being played.")
        return False
    return True


def _recordings(store: CassetteStore) -> list[Path]:
    if not store.folder.is_dir():
        others = f" Its runs are: {', '.join(store.runs())}." if store.runs() else ""
        raise GinEvalError(f"{store.root} holds no run named {store.run}.{others}")
    return store.recordings()


def _totals(calls: list[Call]) -> str:
    costs = [call.cost_usd for call in calls if call.cost_usd is not None]
    cost = f"${math.fsum(costs):.4f}" if len(costs) == len(calls) else "cost unknown"
    date = max((call.at[:10] for call in calls), default="no date")
    fake = ", fake" if any(call.fake for call in calls) else ""
    return f"{counted(len(calls), 'call')}, {cost}, {date}{fake}"
