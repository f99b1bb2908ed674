"""The one place that imports LiteLLM, which takes seconds and must be kept quiet and offline.

Every use of a part that LiteLLM does not document is here, where a test watches it.
"""

import asyncio
import gc
import importlib
import logging
import os
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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
# What LiteLLM and OpenAI's SDK would otherwise import during the first call.
LATE_IMPORTS = (
    "openai.resources.chat",
    "litellm._service_logger",
    "litellm.llms.vertex_ai.context_caching.vertex_ai_context_caching",
)
_lock = threading.Lock()


def litellm() -> Any:
    """The module, imported on first use. Safe to call from any thread."""
    with _lock:
        return _import()


def warm_up() -> None:
    """A made-up reply sends nothing, and runs most of the code that a real one does."""
    prompt = [{"role": "user", "content": "Reply with OK."}]
    module = litellm()
    with _without_warnings():
        # Anthropic's route would load a second copy of the price table, which takes 19 MB.
        module.completion("openai/gpt-5.2", prompt, mock_response="OK")
        for name in LATE_IMPORTS:
            with suppress(ImportError):  # A module that moves costs only a slow first call.
                importlib.import_module(name)


async def close() -> None:
    """Shut LiteLLM's sessions and tasks. A later call opens new ones."""
    if "litellm" not in sys.modules:
        return
    module = litellm()
    from litellm.litellm_core_utils.logging_worker import GLOBAL_LOGGING_WORKER

    await asyncio.sleep(0)  # Lets the last call's logging start, or it would restart the worker.
    await GLOBAL_LOGGING_WORKER.stop(discard_pending=True)
    await module.close_litellm_async_clients()
    others = asyncio.all_tasks()
    module.in_memory_llm_clients_cache.flush_cache()
    # Each client that is dropped starts a task to close itself.
    await asyncio.gather(*asyncio.all_tasks() - others, return_exceptions=True)


def listed_entries(provider: str, model: str) -> Iterator[dict[str, Any]]:
    """What LiteLLM's table has for a model, with the provider's prefix and then without."""
    # The table is read directly: `get_model_info` invents zeros, and asks some servers.
    for name in (f"{provider}/{model}", model):
        entry = litellm().model_cost.get(name, {})
        if _is_served_by(provider, entry):
            yield entry


def listed_models(provider: str) -> dict[str, dict[str, Any]]:
    models = {}
    for name, entry in litellm().model_cost.items():
        if _is_served_by(provider, entry):
            models[name.removeprefix(f"{provider}/")] = entry
    return models


def _is_served_by(provider: str, entry: dict[str, Any]) -> bool:
    return bool(entry.get("litellm_provider", "").startswith(provider))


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
    with _without_warnings(), _kept_from_the_collector():
        import litellm as module

    module.suppress_debug_info = True
    # LITELLM_DROP_PARAMS or LITELLM_MODIFY_PARAMS would silently change the experiment.
    module.drop_params = False
    module.modify_params = False
    for name in _LOGGERS:
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    _dump_quietly(module)
    module.main.encoding = _LateTokenizer()
    return module


class _LateTokenizer:
    """Stands for the tokenizer that LiteLLM hands to every call, until a call uses it.

    It takes 40 MB, and providers count tokens themselves, so most runs never need it.
    """

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # LiteLLM copies and inspects its arguments.
            raise AttributeError(name)
        from litellm.litellm_core_utils.default_encoding import encoding

        return getattr(encoding, name)


def _dump_quietly(module: Any) -> None:
    """LiteLLM fills its objects loosely, and pydantic warns of that whenever one is dumped.

    No filter holds: pytest swaps the filters for each test, while calls go on in the background.
    """
    import openai

    for base in (openai.BaseModel, module.types.llms.base.BaseLiteLLMOpenAIResponseObject):
        for name in ("model_dump", "model_dump_json"):
            setattr(base, name, partialmethod(getattr(base, name), warnings=False))


@contextmanager
def _without_warnings() -> Iterator[None]:
    """Drops this thread's warnings before any filter sees them.

    LiteLLM is imported in the background, while pytest swaps the filters for each test. A filter
    would be lost halfway, and the warnings be printed, or raised as errors.
    """
    warn = warnings.warn
    quiet_thread: int | None = threading.get_ident()

    def warn_elsewhere(
        message: Any, category: Any = None, stacklevel: int = 1, *more: Any, **named: Any
    ) -> None:
        if threading.get_ident() != quiet_thread:
            warn(message, category, stacklevel + 1, *more, **named)

    warnings.warn = warn_elsewhere
    try:
        yield
    finally:
        warnings.warn = warn
        quiet_thread = None  # A module that was imported meanwhile may have kept the function.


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
