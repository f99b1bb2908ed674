"""The entry point. It imports nothing heavy, and does nothing until eval files are asked for."""

import pytest

from pytest_gin_eval.options import add_options, run_options


def pytest_addoption(parser: pytest.Parser) -> None:
    add_options(parser)


# First, so that pytest-html and xdist see the options that the controller sets.
@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    options = run_options(config)
    if options is None:
        return
    from gin_eval.common.errors import GinEvalError
    from gin_eval.runner.suite import Suite
    from pytest_gin_eval.processes import tune_workers
    from pytest_gin_eval.worker import Worker
    from pytest_gin_eval.xdist import Workers, join_controller

    try:
        suite = Suite(options)
    except GinEvalError as error:
        raise pytest.UsageError(str(error)) from None
    tune_workers(config)
    worker = Worker(suite)
    config.pluginmanager.register(worker, "gin-eval-worker")
    if hasattr(config, "workerinput"):
        join_controller(config, worker.inbox.put)
        return
    from pytest_gin_eval.controller import Controller

    workers = Workers(config, suite)
    controller = Controller(config, suite, worker.inbox.put, workers.tell)
    config.pluginmanager.register(workers, "gin-eval-xdist")
    config.pluginmanager.register(controller, "gin-eval-controller")
