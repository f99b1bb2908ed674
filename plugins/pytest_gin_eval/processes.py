"""Makes xdist's workers cheap. For evals they only replay, which is all work for the processor."""

import gc

import pytest

from pytest_gin_eval.discovery import named_paths

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def tune_workers(config: pytest.Config) -> None:
    """Call it in every process, once the suite is built and before xdist has been configured."""
    if hasattr(config, "workerinput"):
        _collect_garbage_rarely()
    elif config.getoption("numprocesses", None) and not config.getoption("maxprocesses"):
        _start_no_more_than_cores(config)


def _start_no_more_than_cores(config: pytest.Config) -> None:
    """A worker beyond those of `-n auto` takes a second to start, and speeds nothing up."""
    # Other tests may wait for something, and so gain from more workers.
    if len(named_paths(config)) == len(config.args):
        cores = config.hook.pytest_xdist_auto_num_workers(config=config)
        config.option.tx = config.option.tx[: max(cores, 1)]


def _collect_garbage_rarely() -> None:
    """A game holds thousands of objects and no cycles, so searching them would free nothing."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
