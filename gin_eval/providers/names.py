"""Whether a hosted model's name is still in use, as far as LiteLLM's table can tell."""

import os
from datetime import date
from difflib import get_close_matches
from typing import Any

from gin_eval.providers.config import LlmConfig
from gin_eval.providers.library import listed_models, litellm
from gin_eval.providers.routes import Route, route_of

# With these the user picks the name, so no table can list it.
_NAMED_BY_THE_USER = ("azure", "ollama", "hosted_vllm", "lm_studio", "llamafile", "litellm_proxy")
# A recording stays good, but a gate or a longer study needs the model to be there later too.
_DAYS_OF_NOTICE = 60


def name_warning(config: LlmConfig, today: date) -> str | None:
    route = route_of(config)
    if route is None or _is_users_own(config, route):
        return None
    listed = listed_models(route.provider)
    if not listed:
        return None
    if route.model not in listed:
        in_use = [name for name, entry in listed.items() if _last_day(entry) > today]
        nearest = get_close_matches(route.model, in_use, n=1)
        return (
            f"LiteLLM's table has no {config.model}, so it may be misspelt, retired or very new."
            + (f" The nearest name there is {nearest[0]}." if nearest else "")
        )
    last_day = _last_day(listed[route.model])
    if last_day <= today:
        return (
            f"LiteLLM's table marks {config.model} as retired on {last_day}. The provider may "
            "refuse the name, or serve another model under it at another price."
        )
    if (last_day - today).days <= _DAYS_OF_NOTICE:
        return f"LiteLLM's table says that {config.model} will be retired on {last_day}."
    return None


def has_a_provider(model: str) -> bool:
    """Whether the name begins with one of LiteLLM's providers, and not with a model's maker."""
    prefix, slash, _ = model.partition("/")
    return bool(slash) and prefix in litellm().provider_list


def unknown_provider(model: str) -> str:
    nearest = get_close_matches(model, litellm().model_cost, n=1)
    hint = f" The nearest name in its table is {nearest[0]}." if nearest else ""
    return f"LiteLLM knows no provider for {model!r}. Write it as provider/model.{hint}"


def _is_users_own(config: LlmConfig, route: Route) -> bool:
    variables = (f"{route.provider.upper()}_{name}" for name in ("API_BASE", "BASE_URL"))
    has_address = bool(config.address()) or any(map(os.environ.get, variables))
    return has_address or route.provider.startswith(_NAMED_BY_THE_USER)


def _last_day(entry: dict[str, Any]) -> date:
    return date.fromisoformat(entry.get("deprecation_date") or date.max.isoformat())
