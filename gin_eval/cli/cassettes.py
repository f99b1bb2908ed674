"""`gin-eval cassettes`: list, show, verify, set-aside and prune."""

import json
import shlex
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import typer
from filelock import Timeout
from pydantic import ValidationError
from typer import Argument, Option

from gin_eval.cassettes.calls import Call, replies_digest, usage_of
from gin_eval.cassettes.format import current_identity, read_cassette
from gin_eval.cassettes.leaks import holds_a_secret
from gin_eval.cassettes.store import (
    DEFAULT_RUN,
    JOURNAL_SUFFIX,
    REVIEW_PREFIX,
    CassetteStore,
    read_recording,
)
from gin_eval.cassettes.suspect import provider_faults_counted_as_losses
from gin_eval.cli.common import Cassettes, Evals, Run, from_here, load_evals, project_evals, say
from gin_eval.common.errors import GinEvalError, RecordingError
from gin_eval.common.naming import digest
from gin_eval.common.phrases import counted
from gin_eval.common.secrets import environment_secrets
from gin_eval.common.settings import SettingError
from gin_eval.evalfile.discovery import absolute, eval_files
from gin_eval.evalfile.people import with_people
from gin_eval.evalfile.source import Source
from gin_eval.evalfile.study import Study
from gin_eval.jobs.job import Job, Replayer, replay
from gin_eval.jobs.positions.block import FOLDER_SUFFIX
from gin_eval.jobs.stored import companions_of, job_from
from gin_eval.providers.config import LlmConfig
from gin_eval.results.records import games_digest

app = typer.Typer(no_args_is_help=True, help="Look at, check and tidy recordings.")

_SET_ASIDE = ".set-aside"
"""Beside the runs. No run's name starts with a dot, so nothing in it is ever replayed."""


@app.command("list")
def list_recordings(
    cassettes: Cassettes = Path("cassettes"),
    run: Annotated[str | None, Option("--run", "--gin-run", help="Default: all runs.")] = None,
) -> None:
    """One line for each recording, finished or not."""
    runs = [run] if run else CassetteStore(cassettes, DEFAULT_RUN).runs()
    for name in runs or [DEFAULT_RUN]:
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
    study = with_people(load_evals(evals), store) if evals or project_evals() else Study()
    plans = {store.cassette(plan.stem): plan for plan in study.jobs()}
    sound: dict[str, str] = {}
    unfair: dict[Path, list[str]] = {}
    reviews = blocks = faults = 0
    secrets, leaks = set(environment_secrets()), []
    for config in _configs(study):
        secrets |= config.secrets()
    for path in _recordings(store):
        try:
            with suppress(KeyError, TypeError):  # Traffic in another form is no damage.
                if holds_a_secret(path, secrets, is_journal=path.suffix == JOURNAL_SUFFIX):
                    leaks.append(path)
            if path.suffix == JOURNAL_SUFFIX:
                say(f"{path} is unfinished: {_totals(read_recording(path).calls)}")
                continue
            game_id, replies = audit(path, plans.get(path), store)
            if path.name.startswith(REVIEW_PREFIX):
                reviews += 1
                continue
            calls = provider_faults_counted_as_losses(path)
            if calls:
                unfair[path] = calls
            if path.parent.name.endswith(FOLDER_SUFFIX):
                blocks += 1
            else:
                sound[game_id] = replies
        except GinEvalError as error:
            say(str(error))
            faults += 1
    good = _counted_as(len(sound) + reviews + blocks, "cassette", "sound")
    say(f"{good}; {_counted_as(faults, 'recording', 'not')}.")
    if leaks:
        say(f"\n{counted(len(leaks), 'recording')} may hold a secret:")
        for path in leaks:
            say(f"  {path}")
        say("They still replay. If others can read them, replace that key or token.\n")
    if unfair:
        _point_out(unfair, store, evals)
    if faults:
        raise typer.Exit(1)
    if blocks and not sound:  # The digest is of games alone.
        return
    if study.files:
        wanted = _counted_ids(study, store)
        sound = {id: replies for id, replies in sound.items() if id in wanted}
    scope = "that the eval files count" if study.files else "in this run"
    games = counted(len(sound), "recorded game")
    say(f"Digest of the {games} {scope}: {games_digest(sound) or 'none'}")


def _configs(study: Study) -> list[LlmConfig]:
    configs = {}
    for job in study.jobs():
        for endpoint in job.endpoints:
            configs[id(endpoint.config)] = endpoint.config
    return list(configs.values())


def _counted_as(count: int, noun: str, state: str) -> str:
    return f"{counted(count, noun)} {'is' if count == 1 else 'are'} {state}"


def _counted_ids(study: Study, store: CassetteStore) -> set[str]:
    """Of the games in the report, which leaves out unfinished cases and a gate's unused seeds."""
    ids = set()
    for schedule in study.schedules():
        with suppress(GinEvalError):
            ids |= {record.id for record in schedule.conclude(Replayer(store)).records}
    return ids


def _point_out(
    unfair: dict[Path, list[str]], store: CassetteStore, evals: list[Path] | None
) -> None:
    noun = "recording" if any(p.parent.name.endswith(FOLDER_SUFFIX) for p in unfair) else "game"
    say(f"\nIn {counted(len(unfair), noun)}, a provider's fault was counted against the model:")
    for path, calls in unfair.items():
        more = f" ({counted(len(calls), 'such call')} in all)" if len(calls) > 1 else ""
        say(f"  {path}: {calls[0]}{more}")
    options = [] if store.run == DEFAULT_RUN else [f"--gin-run={store.run}"]
    if store.root != Path("cassettes"):
        options.append(f"--gin-cassettes={store.root}")
    # Files and not folders, since an opt-in file is played only when it is named.
    files = []
    for path in eval_files(evals) if evals else project_evals():
        if any(store.cassette(plan.stem) in unfair for plan in load_evals([path]).jobs()):
            files.append(str(path))
    say(f"To pay for these {noun}s again, and keep the old recordings, run:")
    say("  " + shlex.join(["gin-eval", "cassettes", "set-aside", *map(str, unfair)]))
    say("  " + shlex.join(["pytest", *(files or ["EVAL_FILE"]), *options]) + "\n")


@app.command("set-aside")
def set_aside(
    games: Annotated[
        list[Path], Argument(exists=True, dir_okay=False, help="The games' cassettes or journals.")
    ],
) -> None:
    """Move games out of their run, with their judges' scores, so that they are played again."""
    # All are checked first, so that one wrong name moves nothing.
    found = {path: _store_holding(path) for path in dict.fromkeys(map(absolute, games))}
    companions = {path: companions_of(path) for path in found}
    now = datetime.now(UTC).strftime("%Y%m%d-%H%M%S-%f")
    for game, store in found.items():
        # Companions go first, so that an interruption cannot leave one behind.
        for path in [*companions[game], game]:
            if not path.exists():  # It was also named by itself.
                continue
            target = store.root / _SET_ASIDE / now / path.relative_to(store.root)
            try:
                with store.lock(store.stem(path)):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    path.rename(target)
            except Timeout:
                raise GinEvalError(f"{from_here(path)} is being played. Try again later.") from None
            say(f"Moved {from_here(path)} to {from_here(target)}")
    say("The next live run plays what is missing. To undo this, move the files back.")


def _store_holding(path: Path) -> CassetteStore:
    if len(path.parents) > 3:  # <root>/<run>/<game>/<matchup>/<file>
        store = CassetteStore(path.parents[3], path.parents[2].name)
        if path in store.recordings():
            return store
    raise GinEvalError(f"{from_here(path)} is not a recording in a run's folder.")


@app.command()
def prune(
    evals: Annotated[
        list[Path] | None,
        Argument(exists=True, help="Eval files or folders to count as well as the project's."),
    ] = None,
    cassettes: Cassettes = Path("cassettes"),
    run: Run = DEFAULT_RUN,
    other_revisions: Annotated[
        bool, Option("--other-revisions", help="Also list the games of a model's other revisions.")
    ] = False,
    delete: Annotated[bool, Option("--delete", "--yes", help="Delete what is listed.")] = False,
) -> None:
    """List a run's recordings that no eval file asks for. Only --delete removes them."""
    store, studies = CassetteStore(cassettes, run), _all_studies(evals)
    wanted = set(map(store.stem, store.peoples_recordings()))  # No money buys these again.
    any_revision = set()
    labels = []
    for study in studies:
        if any(gate.settings.baseline_run == run for gate in study.gates()):
            raise GinEvalError(f"The run {run} is a gate's baseline, which cannot be bought again.")
        for config in _configs(study):
            for name in config.unset_settings():
                raise GinEvalError(f"Set {name}: its value decides which recordings are in use.")
        labels += [file.label for file in study.files.values()]
        for plan in with_people(study, store).jobs():
            wanted.add(plan.stem)
            any_revision.add(digest(_without(plan.identity, "revision")))
            wanted.update(plan.related_stems(store))
    unused, revised = [], 0
    in_use = {store.cassette(stem) for stem in wanted} | {store.journal(stem) for stem in wanted}
    for path in _recordings(store):
        if path in in_use or store.stem(path) in wanted:
            continue
        if not other_revisions:
            try:
                identity = read_recording(path).identity
            except GinEvalError as error:
                say(f"Kept, since it may be another revision's: {error}")
                continue
            if digest(_without(identity, "revision")) in any_revision:
                revised += 1
                continue
        unused.append(path)
        say(str(path))
    say(f"{counted(len(unused), 'recording')} not asked for by {', '.join(labels)}.")
    if revised:
        kept = counted(revised, "recording")
        say(f"Kept {kept} of other revisions, for comparison. --other-revisions lists them too.")
    if delete:
        say(f"Deleted {sum(_delete(store, path) for path in unused):,}.")
    elif unused:
        say("Nothing was deleted. They were paid for: add --delete if you are sure.")


def _all_studies(named: list[Path] | None) -> list[Study]:
    """The project's eval files always count, or naming one would list the games of the rest."""
    studies = [load_evals(named)]
    loaded = set(map(absolute, studies[0].files))
    for path in project_evals(named):
        if absolute(path) not in loaded and Source(path, str(path)).is_for_gin_eval():
            # Each alone, since files that are never run together may disagree on a player.
            studies.append(load_evals([path]))
    return studies


def _without(value: Any, *keys: str) -> Any:
    """At every depth, since an ensemble's members and a judge have settings of their own."""
    if isinstance(value, list):
        return [_without(item, *keys) for item in value]
    if isinstance(value, dict):
        return {key: _without(item, *keys) for key, item in value.items() if key not in keys}
    return value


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
    usage = usage_of(calls)
    cost = "cost unknown" if usage.cost_usd is None else f"${usage.cost_usd:.4f}"
    date = max((call.at[:10] for call in calls), default="no date")
    return f"{counted(usage.calls, 'call')}, {cost}, {date}{', fake' if usage.fake else ''}"


def audit(path: Path, plan: Job[Any] | None, store: CassetteStore) -> tuple[str, str]:
    """A sound cassette's game id and the digest of its replies. Raises GinEvalError otherwise."""
    recording = read_cassette(path, whole=True)
    try:
        plan = plan or job_from(current_identity(recording.identity, path), [store.folder])
    except (KeyError, SettingError, ValidationError):
        raise RecordingError(f"{path} is damaged: its identity describes no game.") from None
    if plan:
        if store.cassette(plan.stem) != path:
            raise RecordingError(f"{path} holds the game that belongs at {plan.stem}.")
        replay(plan, store)
    return recording.game_id, replies_digest(recording.calls)
