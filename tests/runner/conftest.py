import pytest


@pytest.fixture(autouse=True)
def short_back_offs(monkeypatch):
    """For runs in this process. A stated Retry-After is still waited for."""
    monkeypatch.setattr("gin_eval.runner.throttle._FIRST_BACK_OFF", 0.02)
