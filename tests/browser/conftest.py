import shutil

import pytest
from playwright.sync_api import sync_playwright

from gin_eval.fake_provider import FakeProvider
from tests.browser import viewer_study as second
from tests.browser.study import script, write_evals
from tests.project import Project


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """A project that has been run. Its path needs quoting in a URL."""
    project = Project(tmp_path_factory.mktemp("browser") / "my #1 étude")
    with FakeProvider(script=script) as fake:
        write_evals(project, fake.url)
        project.pytest("evals", "--gin-grade-models")
    return project


@pytest.fixture(scope="session")
def viewer_study(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("viewer"))
    with FakeProvider(script=second.script) as fake:
        second.write_evals(project, fake.url)
        project.pytest("evals")
        project.requests = list(fake.requests)
    return project


# Playwright keeps an event loop running in this thread, and no game can be played beside it.
# So it starts after the study, and ends with the module.
@pytest.fixture(scope="module")
def browser(study):
    chromium = shutil.which("chromium")
    assert chromium, "These tests need chromium on PATH. `make chromium` installs it."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, study):
    """Opens a file of the reports. Any console error, dialog or network request fails the test."""
    problems, pages = [], []

    def visit(address, reports=study.root / "reports", **options):
        page = browser.new_page(**options)
        pages.append(page)
        page.set_default_timeout(15_000)
        page.on("console", lambda said: said.type == "error" and problems.append(said.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: problems.append(dialog.message) or dialog.dismiss())
        page.on("request", lambda sent: is_local(sent.url) or problems.append(sent.url))
        page.goto(f"{reports.as_uri()}/{address}")
        return page

    visit.problems = problems
    yield visit
    for page in pages:
        page.close()
    assert not problems


def is_local(url):
    return url.startswith(("file:", "data:"))
