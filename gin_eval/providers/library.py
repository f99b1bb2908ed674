"""The one place that imports LiteLLM, which takes seconds and must be kept quiet and offline."""

import gc
import logging
import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partialmethod
from typing import Any

_SWITCHES = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_OFFLINE_MODE": "true",
    "LITELLM_MODE": "PRODUCTION",  # Otherwise it loads .env.
    # A queue for connections would be timed as the model's thinking.
    "AIOHTTP_CONNECTOR_LIMIT": "100000",
    "AIOHTTP_CONNECTOR_LIMIT_PER_HOST": "100000",
    "LITELLM_RUST": "0",  # Its traffic cannot be recorded.
}
# They log requests and errors unscrubbed.
_LOGGERS = ("LiteLLM", "LiteLLM Router", "LiteLLM Proxy", "openai", "httpx", "httpx2")
_lock = threading.Lock()


def litellm() -> Any:
    """The module, imported on first use. Safe to call from any thread."""
    with _lock:
        return _import()


def listed_cost(response: Any) -> float | None:
    """What LiteLLM's table makes of a response's cost."""
    cost: float | None = response.hidden_params.get("response_cost")
    return cost


def ignore_warnings() -> None:
    """Those about LiteLLM's own code. Needed for each call: pytest resets the filters each test."""
    warnings.filterwarnings("ignore", module=r"litellm\b")
    warnings.filterwarnings("ignore", message=".*`ReadOnly` qualifier|Pydantic serializer warnings")


@cache
def _import() -> Any:
    os.environ.update(_SWITCHES)
    ignore_warnings()
    with _kept_from_the_collector():
        import litellm as module

    module.suppress_debug_info = True
    # LITELLM_DROP_PARAMS or LITELLM_MODIFY_PARAMS would silently change the experiment.
    module.drop_params = False
    module.modify_params = False
    for name in _LOGGERS:
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    _dump_quietly(module)
    return module


def _dump_quietly(module: Any) -> None:
    """LiteLLM fills its objects loosely, and pydantic warns of that whenever one is dumped.

    No filter holds: pytest swaps the filters for each test, while calls go on in the background.
    """
    import openai

    for base in (openai.BaseModel, module.types.llms.base.BaseLiteLLMOpenAIResponseObject):
        for name in ("model_dump", "model_dump_json"):
            setattr(base, name, partialmethod(getattr(base, name), warnings=False))


@contextmanager
def _kept_from_the_collector() -> Iterator[None]:
    """LiteLLM's objects are never garbage, and searching them for it costs each worker seconds."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
        gc.freeze()
    finally:
        if collecting:
            gc.enable()
