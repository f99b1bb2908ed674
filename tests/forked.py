"""Runs of pytest that can be killed, forked from a process that has already imported LiteLLM."""

import multiprocessing
import os
import resource
import signal
import sys

import pytest

OUTPUT = "output.txt"
"""In the project: all that its forked runs print."""


def start_forked(project, *args, open_files=None):
    """The run leads a process group, as a command in a terminal does."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.preloaded"])
    process = context.Process(target=_run, args=(project.root, [*map(str, args)], open_files))
    process.start()
    return process


def output_of(project):
    return " ".join((project.root / OUTPUT).read_text().split())


def _run(root, args, open_files):
    os.chdir(root)
    os.setsid()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    output = os.open(OUTPUT, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    os.dup2(output, 1)
    os.dup2(output, 2)
    if open_files:
        resource.setrlimit(resource.RLIMIT_NOFILE, (open_files, open_files))
    quiet = ["-q", "-p", "no:hypothesispytest", "-p", "no:anyio", "-p", "no:unraisableexception"]
    sys.exit(int(pytest.main([*args, *quiet])))
