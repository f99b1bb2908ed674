"""Money: each budget, and what each player has taken from them."""

from collections.abc import Iterable
from dataclasses import dataclass

from gin_eval.common.errors import BudgetSpentError
from gin_eval.providers.billing import Bill
from gin_eval.providers.endpoint import Endpoint
from gin_eval.providers.prices import Price, listed_price

DEFAULT_BUDGET_USD = 10.0
_DEFAULT = "the default"
_UNCAPPED_REPLY_TOKENS = 8192


@dataclass(eq=False)
class Budget:
    """A cap on a run's new spending."""

    name: str
    """Where it was set, for messages."""
    cap: float
    spent: float = 0.0
    presumed: float = 0.0
    """For calls that reported no usage, such as abandoned ones, and may still be billed."""

    @property
    def left(self) -> float:
        return self.cap - self.spent - self.presumed

    @property
    def is_users_own(self) -> bool:
        """Such a budget must be kept, so it admits no player whose price is unknown."""
        return self.name != _DEFAULT

    def spent_error(self) -> BudgetSpentError:
        return BudgetSpentError(
            f"The budget of ${self.cap:g} ({self.name}) is spent. Every reply so far is kept: "
            "run the same command again to go on, or raise the cap with --gin-budget USD."
        )


def budget_for(given: float | None, in_file: float | None, file: str) -> Budget:
    """The command's own cap wins over the eval file's."""
    if given is not None:
        return Budget("--gin-budget", given)
    if in_file is not None:
        return Budget(f"budget_usd in {file}", in_file)
    return Budget(_DEFAULT, DEFAULT_BUDGET_USD)


@dataclass
class Account:
    """What one player has used in this run."""

    dearest_call: float | None
    """The most that one call should cost. None when the price is unknown."""
    reports_cost: bool = False
    """Its provider should give the cost of each call."""
    calls: int = 0
    priced_calls: int = 0
    dollars: float = 0.0
    """Faults and probes included, since further replies will bring their share of those."""
    cost_unknown: bool = False

    @property
    def dollars_per_call(self) -> float:
        if self.priced_calls:
            return self.dollars / self.priced_calls
        return self.dearest_call or 0.0

    @property
    def costs_money(self) -> bool:
        """As far as is known. A spent budget stops only such players."""
        if self.dearest_call is None:
            return self.reports_cost or self.dollars > 0
        return self.dearest_call > 0 or self.dollars > 0

    def charge(self, budget: Budget, bills: Iterable[Bill]) -> None:
        """All that a run spends is counted here."""
        for bill in bills:
            budget.spent += bill.usd or 0.0
            self.dollars += bill.usd or 0.0
            self.cost_unknown |= bill.usd is None
            if bill.usd is None or not bill.itemised:
                self.presume(budget)

    def presume(self, budget: Budget) -> None:
        budget.presumed += self.dollars_per_call


def price_of(endpoint: Endpoint) -> Price | None:
    return endpoint.price or listed_price(endpoint.config)


def reply_cap(endpoint: Endpoint) -> int:
    config = endpoint.config
    return config.max_completion_tokens or config.max_tokens or _UNCAPPED_REPLY_TOKENS


def dearest_call(endpoint: Endpoint, prompt_tokens: float) -> float | None:
    price = price_of(endpoint)
    if price is None:
        return None
    reply = reply_cap(endpoint) * price.output_per_million
    return (prompt_tokens * price.input_per_million + reply) / 1e6


def unknown_price(endpoint: Endpoint, budget: Budget) -> str:
    problem = f"The price of {endpoint.player} ({endpoint.config.model}) is unknown"
    remedy = "Give it `price: {input_per_million: X, output_per_million: Y}`, with 0 if it is free."
    if budget.is_users_own:
        return f"{problem}, so the budget ({budget.name}) cannot be kept. {remedy}"
    return f"{problem}, so the default budget of ${budget.cap:g} does not cap it. {remedy}"
