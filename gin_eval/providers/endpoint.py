"""Where a model is reached, at what price and how fast."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from gin_eval.common.naming import digest
from gin_eval.common.secrets import url_without_secrets
from gin_eval.common.settings import Settings
from gin_eval.providers.config import LlmConfig, by_value
from gin_eval.providers.prices import Price

Revision = Annotated[str | None, AfterValidator(lambda revision: revision and by_value(revision))]


class Limits(Settings):
    """Limits on one model, across all workers. They are no part of a game's identity."""

    requests_per_minute: float | None = Field(None, gt=0)
    tokens_per_minute: float | None = Field(None, gt=0)
    max_in_flight: int | None = Field(None, ge=1)
    outage_seconds: float = Field(60, ge=0)
    """How long the provider may fail without a break before its games are left for later."""


@dataclass(frozen=True)
class Endpoint:
    player: str
    """The name of the player that the calls are made for."""
    id: str
    config: LlmConfig
    price: Price | None
    limits: Limits
    idle_phases: tuple[str, ...] = ()
    """For estimates: the phases in which it is not asked."""
    added_tokens: int = 0
    """For estimates: what it is sent beyond the game's own prompts."""
    reply_format: Literal["text", "json_schema", "tool"] = "text"
    """For a trial call, which must be refused if a game's would be."""

    @cached_property
    def key(self) -> str:
        """Equal for players that share a model at one address, and so share its limits."""
        address = url_without_secrets(self.config.address() or "").rstrip("/")
        return digest([self.config.model, address])


@dataclass(frozen=True)
class AgentEndpoint:
    """An agent's function, which may reach a model through a client that we cannot see."""

    player: str
    id: str
    limits: Limits
    """On the calls of the function."""
    has_models: bool
    """Estimates then count the calls to those models, and not to the function."""
    idle_phases: tuple[str, ...] = ()
    added_tokens: int = 0

    @property
    def key(self) -> str:
        return self.id


AnyEndpoint = Endpoint | AgentEndpoint
