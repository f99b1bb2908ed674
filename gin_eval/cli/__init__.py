"""The `gin-eval` command."""

import sys
from importlib import import_module
from typing import Annotated

import typer
from typer import Option

from gin_eval.common.errors import GinEvalError
from gin_eval.common.naming import printable

# Each command's function or group, and its line in --help. Only the one that is run is imported,
# since between them they import nearly the whole library.
_COMMANDS = {
    "run": ("cli.run:run", "Compare models with one command."),
    "init": ("cli.init:init", "Write a starter project."),
    "check": ("cli.check:check", "Validate eval files and, with --call, try their models."),
    "prompts": ("cli.prompts:prompts", "Copy the built-in templates, or show a player's prompt."),
    "schema": ("cli.init:schema", "Print the JSON Schema of eval files."),
    "fake-provider": ("cli:serve", "Serve a stand-in for providers on this machine."),
    "compare": ("cli.compare:compare", "Say whether each model changed between runs or revisions."),
    "history": ("cli.report:history", "Show each model over its runs and revisions."),
    "publish": ("cli.report:publish", "Write a folder that any static host can serve."),
    "report": ("cli.report:report", "Rebuild the report, without playing."),
    "play": ("cli.play:play", "Play one game in the terminal."),
    "cassettes": ("cli.cassettes:app", "Look at, check and tidy recordings."),
    "export": ("cli.export:app", "Export the games of a report, or tasks for training."),
}


def main(arguments: list[str] | None = None) -> None:
    words = sys.argv[1:] if arguments is None else arguments
    # No option before the command takes a value, so the first other word is the command.
    chosen = next((word for word in words if not word.startswith("-")), None)
    try:
        _app(chosen)(arguments, prog_name="gin-eval")
    except (GinEvalError, OSError) as error:
        typer.echo(f"Error: {printable(str(error))}", err=True)
        sys.exit(1)


def _app(chosen: str | None) -> typer.Typer:
    app = typer.Typer(
        help="Find out how well models play games. Begin with: gin-eval run bot:expert bot:simple",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for name, (home, summary) in _COMMANDS.items():
        if name != chosen:
            app.command(name, help=summary)(lambda: None)  # Listed, and never run.
            continue
        module, attribute = home.split(":")
        command = getattr(import_module(f"gin_eval.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def serve(
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    latency: Annotated[float, Option(help="Seconds that each answer takes.")] = 0.0,
    failure_rate: Annotated[float, Option(help="Share of requests that fail.")] = 0.0,
    bad_reply_rate: Annotated[float, Option(help="Share of prompts answered badly.")] = 0.0,
    slots: Annotated[int | None, Option(help="Requests served at once; the rest queue.")] = None,
    key: Annotated[str | None, Option(help="The key that requests must carry.")] = None,
    seed: Annotated[int, Option(help="Decides which requests fail.")] = 0,
    retry_after: Annotated[float, Option(help="Seconds that a 429 asks for.")] = 1.0,
) -> None:
    """Serve a stand-in for OpenAI, Anthropic and Gemini on this machine, until Ctrl-C."""
    from gin_eval import fake_provider

    behaviour = fake_provider.Behaviour(
        latency, failure_rate, bad_reply_rate, slots, key, seed, retry_after
    )
    fake_provider.serve(port, behaviour)
