import os
import signal

import pytest

from gin_eval.fake_provider import FakeProvider
from tests.project import Project

# A shell starts a background job with Ctrl-C ignored, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def fake():
    """A running fake provider. Set `fake.script` to plant answers."""
    with FakeProvider() as provider:
        yield provider


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty project, on a machine with no provider's key."""
    for name in os.environ:
        if name.endswith(("_API_KEY", "_API_BASE", "_BASE_URL")):
            monkeypatch.delenv(name)
    return Project(tmp_path / "project")
