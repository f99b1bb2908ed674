"""What one model or agent has cost in this run, and the most that its next call can cost."""

from gin_eval.common.phrases import counted, dollars
from gin_eval.providers.endpoint import Endpoint
from gin_eval.providers.prices import MILLION, Price, listed_price, reports_cost, tier_factor
from gin_eval.providers.worst_case import (
    USUAL_LONGEST_REPLY,
    can_be_capped,
    is_local,
    most_reply_tokens,
)
from gin_eval.results.usage import Tokens
from gin_eval.runner.budget import Budget, Reservation

# Among the dearest of today's prices. It stands in until a provider has reported a cost.
_ASSUMED_PRICE = Price(input_per_million=20, output_per_million=100)
# Hosted models charge up to this many times as much for output as for input.
_MOST_OUTPUT_MULTIPLE = 10
# A reported cost may be rounded up.
_ROUNDING = 1.01
_LEAST_USEFUL_CAP = 1000
# A router's hosts differ in price, so one bill may not be typical. These take three rounds.
_CALLS_TO_LEARN_A_PRICE = 7


class Account:
    def __init__(self, price: Price | None = None, *, reports_cost: bool = False) -> None:
        self.price = price
        """Of the dearest tier that may answer. None for an agent, and where none is known."""
        self.reports_cost = reports_cost
        """Its provider should give the cost of each call."""
        self.learns_its_price = False
        """It starts with few calls, since its bills may show that the listed price is too low."""
        self.ignores_its_cap = False
        self.typical_call = Tokens()
        """A prompt of its usual length, with the longest reply."""
        self.calls = 0
        self.dollars = 0.0
        """Faults and probes included, since further replies will bring their share of those."""
        self.dearest_call = 0.0
        self._inferred_price: Price | None = None
        self._open: dict[Reservation, int] = {}
        """Each with the number of calls that had been answered when it was made."""

    @classmethod
    def of_model(cls, endpoint: Endpoint, prompt_tokens: float) -> "Account":
        price = price_of(endpoint)
        if price:
            # A cheap tier may pass a call on to the standard one.
            factor = max(tier_factor(endpoint.config), 1.0)
            price = Price(
                input_per_million=price.input_per_million * factor,
                output_per_million=price.output_per_million * factor,
            )
        account = cls(price, reports_cost=reports_cost(endpoint.config))
        account.learns_its_price = account.reports_cost and endpoint.price is None
        reply_tokens = most_reply_tokens(endpoint.config)
        account.typical_call = Tokens(input=round(prompt_tokens), output=reply_tokens)
        return account

    @property
    def known_price(self) -> Price | None:
        return self._inferred_price or self.price

    @property
    def dollars_per_call(self) -> float:
        if self.calls:
            return self.dollars / self.calls
        return self.worst_case(self.typical_call)

    @property
    def costs_money(self) -> bool:
        """As far as is known. A spent budget stops only such players."""
        return self.worst_case(self.typical_call) > 0

    @property
    def must_learn_first(self) -> bool:
        """With no price it starts with one call, and has no more in flight than it has seen end.

        The oldest call sets the number, so that quick, cheap calls cannot hide slow, dear ones.
        """
        is_learning = self.learns_its_price and self.calls < _CALLS_TO_LEARN_A_PRICE
        if not self._open or (self.known_price and not is_learning):
            return False
        return len(self._open) > next(iter(self._open.values()))

    def cost_of(self, tokens: Tokens) -> float:
        price = self.known_price or (_ASSUMED_PRICE if self.reports_cost else None)
        return price.cost(tokens) if price else 0.0

    def worst_case(self, most_tokens: Tokens) -> float:
        if self.ignores_its_cap:
            longest = max(most_tokens.output, USUAL_LONGEST_REPLY)
            most_tokens = Tokens(input=most_tokens.input, output=longest)
        return max(self.cost_of(most_tokens), self.dearest_call)

    def reserve(self, budget: Budget, usd: float, *, is_decision: bool = False) -> Reservation:
        reservation = Reservation(budget, usd, is_decision)
        budget.reservations.append(reservation)
        self._open[reservation] = self.calls
        return reservation

    def release(self, reservation: Reservation) -> None:
        reservation.budget.reservations.remove(reservation)
        del self._open[reservation]

    def charge(self, budget: Budget, usd: float, *, confirmed: bool = True) -> None:
        """All that a run spends is counted here."""
        self.dollars += usd
        if confirmed:
            budget.spent += usd
        else:
            budget.unconfirmed += usd

    def learn(self, usd: float, tokens: Tokens) -> None:
        """From one bill: the highest rates that could have led to it."""
        self.dearest_call = max(self.dearest_call, usd)
        fresh = tokens.input - tokens.cached
        if not fresh + tokens.output:
            return
        # Only a provider's own figure can show that a price is too low.
        if self.price and (not self.reports_cost or usd <= _ROUNDING * self.price.cost(tokens)):
            return
        input_rate = MILLION * usd / (fresh + tokens.output)
        output_rate = MILLION * usd / (fresh / _MOST_OUTPUT_MULTIPLE + tokens.output)
        if self.known_price:
            input_rate = max(input_rate, self.known_price.input_per_million)
            output_rate = max(output_rate, self.known_price.output_per_million)
        self._inferred_price = Price(input_per_million=input_rate, output_per_million=output_rate)


def price_of(endpoint: Endpoint) -> Price | None:
    return endpoint.price or listed_price(endpoint.config)


def needs_a_price(endpoint: Endpoint) -> bool:
    """No budget could be kept without one."""
    config = endpoint.config
    return not (price_of(endpoint) or reports_cost(config) or is_local(config))


def unknown_price(endpoint: Endpoint) -> str:
    return (
        f"The price of {endpoint.player} ({endpoint.config.model}) is unknown, so a budget cannot "
        "be kept. Check the name, or give it "
        "`price: {input_per_million: X, output_per_million: Y}`, with 0 if it is free."
    )


def slowed_by_reservations(
    endpoint: Endpoint, price: Price, most: Tokens, budget: Budget, wanted: int
) -> str | None:
    """A warning, if even the whole budget could not hold `wanted` such calls in flight."""
    worst = price.cost(most)
    if worst * (wanted - 1) < budget.cap:
        return None
    remedy = f"a budget of {dollars(worst * wanted)}"
    if price.output_per_million and can_be_capped(endpoint.config):
        for_the_reply = budget.cap / wanted - price.cost(Tokens(input=most.input))
        cap = int(for_the_reply * MILLION / price.output_per_million) // 100 * 100
        if cap >= _LEAST_USEFUL_CAP:
            remedy = f"`max_tokens: {cap}` in its `llm_config`, or {remedy},"
        else:
            remedy += ", or a smaller one with a lower `max_tokens`,"
    allowed = int(budget.cap / worst) + 1
    return (
        f"The budget of {dollars(budget.cap)} allows {counted(allowed, 'call')} at once, and not "
        f"{wanted}, because a call of {endpoint.player} may cost {dollars(worst)}. Setting "
        f"{remedy} would lift that."
    )
