"""What a call costs. An unknown price is None, never 0."""

from typing import Any
from urllib.parse import urlsplit

from pydantic import Field

from gin_eval.common.settings import Settings
from gin_eval.providers.config import LlmConfig
from gin_eval.providers.library import listed_entries
from gin_eval.providers.routes import route_of
from gin_eval.results.usage import Tokens

MILLION = 1_000_000
_RATES = ("input_cost_per_token", "output_cost_per_token")
# These give the cost of each call in its response.
_REPORTING_COST = {"openrouter": "openrouter.ai", "xai": "api.x.ai"}
# The prices of service tiers, as multiples of the standard price, for a model that LiteLLM's table
# does not price at that tier. `ultrafast` has no usual multiple, so it gets the table's highest.
_USUAL_TIERS = {"flex": 0.5, "priority": 2.0, "ultrafast": 6.0}
_GEMINI_TIERS = {"flex": 0.5, "priority": 1.8}
_USUAL_SURCHARGES = {"fast": 2.0, "us": 1.1}
_STANDARD_TIERS = ("", "auto", "default", "standard")
_TIER_ALIASES = {"fast": "priority"}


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
    return factor_of_tier(config, config.tier)


def factor_of_tier(config: LlmConfig, tier: str) -> float:
    """What this model costs at a tier, as a multiple of its standard price."""
    return _service_factor(config, tier) * _surcharge(config)


def _surcharge(config: LlmConfig) -> float:
    """Anthropic charges more for `speed: fast`, and for a chosen region."""
    if not config.extra_body:
        return 1.0
    factors = _USUAL_SURCHARGES | _listed_entry(config).get("provider_specific_entry", {})
    factor = 1.0
    for setting in ("speed", "inference_geo"):
        value = config.extra_body.get(setting)
        if isinstance(value, str):
            factor *= factors.get(value, 1.0)
    return factor


def _service_factor(config: LlmConfig, tier: str) -> float:
    tier = tier.lower().removeprefix("on_demand").removeprefix("_")  # Vertex says ON_DEMAND_FLEX.
    tier = _TIER_ALIASES.get(tier, tier)
    if tier in _STANDARD_TIERS:
        return 1.0
    entry = _listed_entry(config)
    factors = []
    for rate in _RATES:
        if entry.get(rate) and entry.get(f"{rate}_{tier}"):
            factors.append(float(entry[f"{rate}_{tier}"] / entry[rate]))
    if factors:  # They differ only where the table has rounded a rate.
        return round(max(factors), 9)
    route = route_of(config)
    provider = route.provider if route else ""
    if provider == "groq" or urlsplit(config.address() or "").hostname == "api.groq.com":
        return 1.0  # Its flex tier is no cheaper.
    is_gemini = provider.startswith(("gemini", "vertex_ai"))
    return (_GEMINI_TIERS if is_gemini else _USUAL_TIERS).get(tier, 1.0)


def reports_cost(llm_config: LlmConfig) -> bool:
    """Whether a budget can be kept without a price."""
    route, host = route_of(llm_config), urlsplit(llm_config.address() or "").hostname
    return bool(route and route.provider in _REPORTING_COST) or host in _REPORTING_COST.values()


def listed_price(llm_config: LlmConfig) -> Price | None:
    """The price in LiteLLM's table. This imports LiteLLM."""
    entry = _listed_entry(llm_config)
    if not entry:
        return None
    cached = entry.get("cache_read_input_token_cost")
    return Price(
        input_per_million=_per_million(entry["input_cost_per_token"]),
        output_per_million=_per_million(entry["output_cost_per_token"]),
        cached_input_per_million=_per_million(cached) if cached else None,
    )


def _listed_entry(config: LlmConfig) -> dict[str, Any]:
    """The model's entry in LiteLLM's table. It is empty unless it has a price."""
    route = route_of(config)
    if route is None:
        return {}
    model = route.model.removeprefix("responses/")  # That names an API, and not a model.
    for entry in listed_entries(route.provider, model):
        rates = [entry.get(rate) for rate in _RATES]
        if None not in rates and any(rates):
            return entry
    return {}


def _per_million(per_token: float) -> float:
    return round(per_token * MILLION, 9)
