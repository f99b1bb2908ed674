"""The `gin-eval` command."""

import sys

import typer

from gin_eval.cli import (
    cassettes,
    check,
    compare,
    export,
    fake_provider,
    init,
    play,
    report,
    schema,
)
from gin_eval.common.errors import GinEvalError
from gin_eval.common.naming import printable

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command("init")(init.init)
app.command("check")(check.check)
app.command("schema")(schema.schema)
app.command("fake-provider")(fake_provider.serve)
app.command("compare")(compare.compare)
app.command("report")(report.report)
app.command("play")(play.play)
app.add_typer(cassettes.app, name="cassettes")
app.add_typer(export.app, name="export")


@app.callback()
def _describe() -> None:
    """Tools around `pytest evals`, which plays the games."""


def main(arguments: list[str] | None = None) -> None:
    try:
        app(arguments, prog_name="gin-eval")
    except (GinEvalError, OSError) as error:
        typer.echo(f"Error: {printable(str(error))}", err=True)
        sys.exit(1)
