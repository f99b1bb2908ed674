"""What a call costs. An unknown price is None, never 0."""

from urllib.parse import urlsplit

from pydantic import Field

from gin_eval.common.settings import Settings
from gin_eval.providers.config import LlmConfig
from gin_eval.providers.library import litellm
from gin_eval.providers.routes import route_of
from gin_eval.results.records import Tokens

MILLION = 1_000_000
# These give the cost of each call in its response.
_REPORTING_COST = {"openrouter": "openrouter.ai", "xai": "api.x.ai"}
# The prices of service tiers, as multiples of the standard price.
OPENAI_TIERS = {"flex": 0.5, "priority": 2.0}
GEMINI_TIERS = {"flex": 0.5, "priority": 1.8}
# Groq has a flex tier too, but it is no cheaper.
_TIERS = {"openai": OPENAI_TIERS, "gemini": GEMINI_TIERS, "vertex_ai": GEMINI_TIERS}


class Price(Settings):
    """US dollars for a million tokens."""

    input_per_million: float = Field(ge=0)
    output_per_million: float = Field(ge=0)
    cached_input_per_million: float | None = Field(default=None, ge=0)
    """Without it, cached tokens cost as much as other input."""

    def cost(self, tokens: Tokens) -> float:
        cached_rate = self.cached_input_per_million
        return (
            (tokens.input - tokens.cached) * self.input_per_million
            + tokens.cached * (self.input_per_million if cached_rate is None else cached_rate)
            + tokens.output * self.output_per_million
        ) / MILLION


def tier_factor(config: LlmConfig) -> float:
    """The price of the service tier that `config` asks for, as a multiple of the standard price."""
    if not config.service_tier:
        return 1.0
    route = route_of(config)
    tiers = _TIERS.get(route.provider, {}) if route else {}
    return tiers.get(config.service_tier, 1.0)


def reports_cost(llm_config: LlmConfig) -> bool:
    """Whether a budget can be kept without a price."""
    route, host = route_of(llm_config), urlsplit(llm_config.address() or "").hostname
    return bool(route and route.provider in _REPORTING_COST) or host in _REPORTING_COST.values()


def listed_price(llm_config: LlmConfig) -> Price | None:
    """The price in LiteLLM's table. This imports LiteLLM."""
    route = route_of(llm_config)
    if route is None:
        return None
    # The table is read directly: `get_model_info` invents zeros, and asks some servers.
    table = litellm().model_cost
    for name in (f"{route.provider}/{route.model}", route.model):
        entry = table.get(name, {})
        rates = entry.get("input_cost_per_token"), entry.get("output_cost_per_token")
        same_provider = entry.get("litellm_provider", "").startswith(route.provider)
        if same_provider and None not in rates and any(rates):
            cached = entry.get("cache_read_input_token_cost")
            return Price(
                input_per_million=_per_million(rates[0]),
                output_per_million=_per_million(rates[1]),
                cached_input_per_million=_per_million(cached) if cached else None,
            )
    return None


def _per_million(per_token: float) -> float:
    return round(per_token * MILLION, 9)
