"""The command-line options. The controller settles them, and hands the result to its workers."""

import re
from argparse import ArgumentTypeError
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from pytest_gin_eval.discovery import eval_files, named_paths, project_root

if TYPE_CHECKING:
    from gin_eval.runner.suite import RunOptions

WORKER_INPUT = "gin_eval"


def add_options(parser: pytest.Parser) -> None:
    add = parser.getgroup("gin-eval", "games between language models").addoption
    add("--gin-offline", action="store_true", help="Replay recordings only, and call no provider.")
    add(
        "--gin-partial",
        action="store_true",
        help="As --gin-offline, but skip the cases that are not recorded. A gate still fails.",
    )
    add(
        "--gin-run",
        metavar="NAME",
        type=_run_name,
        default="default",
        help="The set of recordings to use. A new name plays afresh and keeps the old.",
    )
    add("--gin-cassettes", metavar="DIR", help="Where recordings are kept. Default: cassettes.")
    add("--gin-reports", metavar="DIR", help="Where the report is written. Default: reports.")
    add(
        "--gin-budget",
        metavar="USD",
        type=_dollars,
        help="Cap on this run's new spending. Default: each file's budget_usd, or else 10.",
    )
    add(
        "--gin-concurrency",
        metavar="N",
        type=_positive,
        help=(
            "Games, or blocks of positions, in flight in the whole run, whatever -n is. A block "
            "makes up to 25 calls at once. Default: 8, which is up to 200 calls on positions."
        ),
    )
    add(
        "--gin-estimate",
        action="store_true",
        help="Print the calls, dollars and time still needed, and call nothing.",
    )
    add("--gin-baseline-ref", metavar="REF", help="The git revision that gates compare with.")
    add(
        "--gin-baseline-run",
        metavar="NAME",
        type=_run_name,
        help="Have each gate compare its candidate with that run's recordings of it.",
    )
    add("--gin-no-gate", action="store_true", help="Play the files as if they had no gate.")
    add("--gin-shard", metavar="I/N", type=_shard, default=(1, 1), help="Run share I of N.")
    add("--gin-grade", action="store_true", help="Estimate the points lost in every decision.")
    add("--gin-grade-models", action="store_true", help="The same, but not in games between bots.")
    parser.addini("gin_eval_paths", "Folders that hold eval files.", "args", default=["evals"])


def run_options(config: pytest.Config) -> "RunOptions | None":
    """None if the command asks for no eval file, and then gin_eval is not even imported."""
    if hasattr(config, "workerinput"):
        if WORKER_INPUT not in config.workerinput:
            return None
        from gin_eval.runner.suite import RunOptions

        return RunOptions(**config.workerinput[WORKER_INPUT]["options"])
    named = named_paths(config)
    files = [] if config.getoption("help") else eval_files(config, named)
    if not files:
        if config.getoption("gin_estimate"):
            raise pytest.UsageError("--gin-estimate needs eval files, as in: pytest evals")
        return None
    from gin_eval.evalfile.discovery import relative_path
    from gin_eval.runner.suite import DEFAULT_CONCURRENCY, Grading, RunOptions

    root, option = project_root(config), config.option
    on_command_line = config.args_source == pytest.Config.ArgsSource.ARGS
    grading: Grading = "models" if option.gin_grade_models else "none"
    return RunOptions(
        files={str(file): relative_path(file, root) for file in files},
        named=list(map(str, named)) if on_command_line else [],
        cassettes=str(_folder(config, "cassettes", root)),
        reports=str(_folder(config, "reports", root)),
        run=option.gin_run,
        offline=option.gin_offline or option.gin_partial,
        partial=option.gin_partial,
        root=str(root),
        budget=option.gin_budget,
        concurrency=option.gin_concurrency or DEFAULT_CONCURRENCY,
        shard=option.gin_shard,
        baseline_ref=option.gin_baseline_ref,
        baseline_run=option.gin_baseline_run,
        no_gate=option.gin_no_gate,
        grading="all" if option.gin_grade else grading,
    )


def _folder(config: pytest.Config, name: str, root: Path) -> Path:
    given = config.getoption(f"gin_{name}")
    folder = config.invocation_params.dir / Path(given).expanduser() if given else root / name
    if folder.is_file():
        raise pytest.UsageError(f"{folder} is a file. Name a folder with --gin-{name}.")
    return folder


def _run_name(text: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", text):
        raise ArgumentTypeError("use up to 64 letters, digits, dots, dashes and underscores")
    return text


def _dollars(text: str) -> float:
    if not re.fullmatch(r"\$?[0-9]*\.?[0-9]+([eE]-?[0-9]{1,2})?", text):
        raise ArgumentTypeError("write a number of dollars, such as 25 or 0.50")
    return float(text.removeprefix("$"))


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("write a whole number, 1 or more")
    return int(text)


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise ArgumentTypeError("write I/N with I from 1 to N, such as 1/3")
    return int(match[1]), int(match[2])
