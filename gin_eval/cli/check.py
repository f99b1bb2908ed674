"""`gin-eval check`: what is wrong with eval files, before a long run finds out."""

import asyncio
import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated, NamedTuple

import typer

from gin_eval.cli.common import Evals, load_evals, say
from gin_eval.cli.prompts import prompt_warnings
from gin_eval.common.phrases import counted, dollars, labelled
from gin_eval.evalfile.study import EvalFile
from gin_eval.players.schema import reply_schema
from gin_eval.providers import client
from gin_eval.providers.client import missing_variables, obstacle
from gin_eval.providers.endpoint import Endpoint
from gin_eval.providers.faults import ProviderError
from gin_eval.providers.names import name_warning, unknown_provider
from gin_eval.providers.reply import Reply, Shape
from gin_eval.providers.routes import route_of
from gin_eval.runner.account import needs_a_price, unknown_price

Call = Annotated[
    bool,
    typer.Option(
        "--call",
        help="Ask each model one short question, with its games' settings. It is not recorded.",
    ),
]


class Trial(NamedTuple):
    players: list[str]
    outcome: Reply | ProviderError


def check(evals: Evals = None, call: Call = False) -> None:
    """Validate eval files and, with --call, each model's name, address and key."""
    files = load_evals(evals).files.values()
    by_player = {}
    for file in files:
        say(f"{file.label}: valid. {_contents(file)}")
        warning = _warning_about_rules(file)
        if warning:
            say(f"Warning: {file.label}: {warning}")
        for warning in prompt_warnings(file):
            say(f"Warning: {file.label}: {warning}")
        for endpoint in file.endpoints():
            by_player[endpoint.player] = endpoint
    endpoints = list(by_player.values())
    for endpoint in endpoints:
        for warning in _warnings(endpoint, call):
            say(f"Warning: {endpoint.player}: {warning}")
    if not endpoints:
        return
    if not call:
        say("No model was called. Add --call to try each one's name and key.")
        return
    trials = try_models(endpoints)
    for trial in trials:
        say(_finding(trial))
    if any(isinstance(trial.outcome, ProviderError) for trial in trials):
        raise typer.Exit(1)


def _contents(file: EvalFile) -> str:
    parts = [counted(len(file.cases), "case")] if file.cases else []
    if file.adaptive:
        parts.append(f"an adaptive schedule on up to {counted(len(file.seeds), 'seed')}")
    if file.gate:
        parts.append(f"a gate on up to {file.gate.size}")
    opt_in = ", played only when the file is named" if file.opt_in else ""
    return f"It has {' and '.join(parts) or '0 cases'}{opt_in}."


def _warning_about_rules(file: EvalFile) -> str | None:
    if file.gate:
        return file.gate.flaw
    return file.cases[0].group[0].warning() if file.cases else None


def _warnings(endpoint: Endpoint, calling: bool) -> list[str]:
    """What would stop a live run, though not a replay. A call tells of most of them itself."""
    config = endpoint.config
    if route_of(config) is None:
        return [] if calling else [unknown_provider(config.model)]
    warnings = []
    if not calling:
        warnings += [f"{name} is not set." for name in missing_variables(config)]
        # An obstacle would only repeat the first of those.
        error = None if warnings else obstacle(config)
        if error:
            warnings.append(str(error))
    warning = name_warning(config, datetime.now(UTC).date())
    if warning:
        warnings.append(warning)
    if needs_a_price(endpoint):
        warnings.append(unknown_price(endpoint))
    return warnings


def _finding(trial: Trial) -> str:
    players, outcome = ", ".join(trial.players), trial.outcome
    if isinstance(outcome, ProviderError):
        return f"FAILED {players}: {outcome} {outcome.advice}"
    served = labelled(outcome.model or "an unnamed model", outcome.fake)
    return f"OK     {players}: answered by {served}. Cost: {dollars(outcome.cost_usd)}."


PATIENCE_SECONDS = 60

# A game's request in miniature. Some formats are refused unless the prompt has the word "JSON".
_ACTIONS = [{"move": "left"}, {"move": "right"}]
_MESSAGES = [
    {"role": "system", "content": "This is a test. Reply at once with one of the JSON actions."},
    {"role": "user", "content": "\n".join(["Choose either:", *map(json.dumps, _ACTIONS)])},
]


def try_models(endpoints: Sequence[Endpoint]) -> list[Trial]:
    """One short call with a game's own settings, shared by the players whose settings are equal."""
    groups: list[list[Endpoint]] = []
    for endpoint in endpoints:
        for group in groups:
            if (group[0].config, group[0].reply_format) == (endpoint.config, endpoint.reply_format):
                group.append(endpoint)
                break
        else:
            groups.append([endpoint])
    client.load()
    return asyncio.run(_try_all(groups))


async def _try_all(groups: list[list[Endpoint]]) -> list[Trial]:
    try:
        # One at a time, which no rate limit and no serial server minds.
        trials = []
        for group in groups:
            players = [endpoint.player for endpoint in group]
            trials.append(Trial(players, await _try(group[0])))
        return trials
    finally:
        await client.close()


async def _try(endpoint: Endpoint) -> Reply | ProviderError:
    by = endpoint.reply_format
    shape = None if by == "text" else Shape(by, reply_schema(_ACTIONS))
    patience = client.FLEX_QUEUE_SECONDS if endpoint.config.is_flex else PATIENCE_SECONDS
    try:
        async with asyncio.timeout(patience):
            return await client.complete(endpoint.config, _MESSAGES, endpoint.price, shape)
    except TimeoutError:
        return ProviderError("server", f"No answer within {patience} s.")
    except ProviderError as error:
        return error
