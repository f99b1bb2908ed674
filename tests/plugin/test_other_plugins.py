"""pytest-timeout, and what `xdist.py` and `page.py` rely on in xdist and pytest-html."""

import html
import inspect
import json
import re

import execnet
from xdist import newhooks
from xdist.scheduler import LoadScheduling

from gin_eval.fake_provider import Answer
from pytest_gin_eval.page import LINKS_CELL
from tests.forked import output_of, start_forked
from tests.project import RANDOM, SIMPLE, model

KILL_ONE_WORKER = """
import os, pathlib

def pytest_runtest_call():
    if not pathlib.Path("killed").exists():
        pathlib.Path("killed").touch()
        os._exit(1)
"""


def test_waiting_for_replies_does_not_count_against_a_timeout(project, fake):
    fake.script = lambda request: Answer('{"move": "rock"}', delay=3)
    project.eval_file(model(fake.url), RANDOM, game="rps", rules={"max_rounds": 1})
    run = start_forked(project, "evals", "--timeout", 2)
    run.join()
    assert run.exitcode == 0, output_of(project)


def test_the_case_of_a_killed_worker_passes_on_another(project, fake):
    project.eval_file(model(fake.url), SIMPLE, seeds=[1, 2])
    project.write("conftest.py", KILL_ONE_WORKER)
    run = start_forked(project, "evals", "-n", 1)
    run.join()
    assert run.exitcode == 0, output_of(project)
    assert re.search("2 passed.* 1 rerun", output_of(project))
    assert len(project.games()) == 4
    assert len(fake.requests) == len(project.calls())


def test_xdist_has_what_we_rely_on():
    # Our hooks are optional, so pytest would say nothing if one were renamed.
    hooks = {
        "pytest_configure_node": {"node"},
        "pytest_testnodeready": {"node"},
        "pytest_handlecrashitem": {"crashitem", "report", "sched"},
        "pytest_xdist_node_collection_finished": {"ids"},
    }
    for name, arguments in hooks.items():
        assert hasattr(newhooks, name), f"xdist has dropped {name}"
        assert arguments <= {*inspect.signature(getattr(newhooks, name)).parameters}, name
    assert hasattr(LoadScheduling, "mark_test_pending"), "a crashed case cannot be run again"
    assert hasattr(execnet.Gateway, "newchannel"), "workers cannot be sent news"


def test_xdist_has_the_options_that_we_read(pytestconfig):
    # Each is read with a default, for those who turn xdist off.
    assert {"numprocesses", "tx", "dist", "maxworkerrestart"} <= {*vars(pytestconfig.option)}


def test_pytest_html_does_what_we_rely_on(project):
    project.eval_file(SIMPLE, RANDOM)
    said = project.pytest("evals").text
    assert "Generated html report" not in said, "Page.close no longer finds pytest-html's plugin"
    page = (project.root / "reports/report.html").read_text()
    assert "Simple" in page.partition("data-jsonblob")[0], "the summary's prefix is not shown"
    data = json.loads(html.unescape(re.search(r'data-jsonblob="([^"]*)"', page)[1]))
    assert "skipped" in data["renderCollapsed"], "report.set_data has changed"
    ((test,),) = data["tests"].values()
    links = [cell for cell in test["resultsTableRow"] if cell.startswith(LINKS_CELL)]
    assert links, "the cell for links has other markup"
    assert project.games()[0]["id"] in links[0]
