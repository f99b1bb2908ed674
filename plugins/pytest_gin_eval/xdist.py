"""All that reaches into xdist: options and news for its workers, and their crashes."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from threading import Lock
from typing import Any

import pytest

from gin_eval.evalfile.discovery import absolute
from gin_eval.runner.suite import Suite
from pytest_gin_eval.options import WORKER_INPUT
from pytest_gin_eval.worker import News


class Workers:
    """The controller's side."""

    def __init__(self, config: pytest.Config, suite: Suite) -> None:
        self._suite = suite
        self._paths = _hide_paths(config)
        self._channels: list[Any] = []
        self._told: News | None = None
        self._telling = Lock()
        self._rerun: set[str] = set()
        # xdist may then end the run at a crash, and a case that never ran would fail nothing.
        self._limits_restarts = config.getoption("maxworkerrestart", None) is not None

    def tell(self, news: News) -> None:
        with self._telling:
            self._told = self._told or {}
            self._told.update(news)
            for channel in self._channels:
                with suppress(OSError):  # That worker has ended.
                    channel.send(news)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        channel = node.gateway.newchannel()
        options = asdict(self._suite.options)
        node.workerinput[WORKER_INPUT] = {"options": options, "paths": self._paths, "news": channel}
        node.gin_eval_channel = channel

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodeready(self, node: Any) -> None:
        with self._telling:
            self._channels.append(node.gin_eval_channel)
            if self._told is not None:  # It may replace a worker that crashed.
                node.gin_eval_channel.send(self._told)

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str, report: Any, sched: Any) -> None:
        """A worker only replays, so another can take its case. Once: it may be the cause."""
        if crashitem not in self._suite.tests or crashitem in self._rerun or self._limits_restarts:
            return
        with suppress(NotImplementedError):  # As under --dist=loadfile.
            sched.mark_test_pending(crashitem)
            self._rerun.add(crashitem)
            report.outcome = "rerun"

    def pytest_report_teststatus(self, report: Any) -> tuple[str, str, str] | None:
        return ("rerun", "R", "RERUN") if report.outcome == "rerun" else None


def join_controller(config: pytest.Config, on_news: Callable[[News | None], None]) -> None:
    """A worker's side."""
    given = config.workerinput[WORKER_INPUT]  # type: ignore[attr-defined]
    given["news"].setcallback(on_news, endmarker=None)
    if given["paths"]:
        config.args = given["paths"]


def _hide_paths(config: pytest.Config) -> list[str] | None:
    """Lets `--tx` gateways run evals from a shared disk. None if xdist needs no help.

    For a socket or ssh gateway xdist refuses any argument that is a path which it has not copied
    there. So the paths travel with our own options instead, and each worker puts them back.
    """
    gateways = config.getoption("tx", None) or []
    is_local = all("popen" in tx and "chdir" not in tx for tx in gateways)
    if is_local or config.getoption("rsyncdir", None):
        return None
    params = config.invocation_params
    words = [f"--rootdir={config.rootpath}", f"--config-file={config.inipath or os.devnull}"]
    for word in map(str, params.args):
        if word in config.args:
            continue
        if os.path.exists(word) and words[-1].startswith("-"):  # noqa: PTH110 (any text may come)
            words[-1] += f"={absolute(params.dir / word)}"
        else:
            words.append(word)
    config.invocation_params = replace(params, args=tuple(words))
    return [str(absolute(params.dir / arg)) for arg in config.args]
