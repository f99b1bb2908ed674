"""Checks made once, before the first call, and the board that the run starts from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gin_eval.common.errors import GinEvalError
from gin_eval.providers.client import missing_variables
from gin_eval.providers.endpoint import Endpoint, Limits
from gin_eval.providers.prices import Price, listed_price, reports_cost
from gin_eval.runner.board import Account, Board, Pot
from gin_eval.runner.orders import Order
from gin_eval.runner.rehearsal import rehearse
from gin_eval.runner.throttle import Throttle

DEFAULT_POT = "the default"
DEFAULT_BUDGET_USD = 10.0
_UNCAPPED_REPLY_TOKENS = 8192


@dataclass(frozen=True)
class Preflight:
    board: Board
    warnings: list[str]


def preflight(orders: Sequence[Order], caps: Mapping[str, float], concurrency: int) -> Preflight:
    """Raises GinEvalError if a key is missing, or a budget that the user set cannot be kept."""
    endpoints = [endpoint for order in orders for endpoint in order.plan.endpoints]
    by_player = {endpoint.player: endpoint for endpoint in endpoints}
    _require_variables(list(by_player.values()))
    accounts: dict[str, Account] = {}
    unpriced: dict[str, str] = {}
    for order in orders:
        for endpoint in order.plan.endpoints:
            if endpoint.player not in accounts:
                accounts[endpoint.player] = Account(
                    dearest_call=_dearest_call(endpoint, order),
                    reports_cost=reports_cost(endpoint.config),
                )
            account = accounts[endpoint.player]
            if account.dearest_call is None and not account.reports_cost:
                unpriced[endpoint.player] = _no_price(endpoint, order.pot)
    throttles: dict[str, Throttle] = {}
    for endpoint in endpoints:
        throttle = throttles.setdefault(endpoint.key, Throttle(limits=endpoint.limits))
        if throttle.limits != endpoint.limits:
            throttle.limits = _strictest(throttle.limits, endpoint.limits)
    pots = {name: Pot(cap=cap) for name, cap in caps.items()}
    board = Board(concurrency=concurrency, pots=pots, accounts=accounts, throttles=throttles)
    return Preflight(board, list(unpriced.values()))


def price_of(endpoint: Endpoint) -> Price | None:
    return endpoint.price or listed_price(endpoint.config)


def reply_cap(endpoint: Endpoint) -> int:
    config = endpoint.config
    return config.max_completion_tokens or config.max_tokens or _UNCAPPED_REPLY_TOKENS


def _require_variables(endpoints: list[Endpoint]) -> None:
    needs = [
        f"  {endpoint.player} needs {', '.join(missing)}"
        for endpoint in endpoints
        if (missing := missing_variables(endpoint.config))
    ]
    if needs:
        raise GinEvalError(
            "\n".join(
                ["Games are still to be played, and environment variables are unset:", *needs]
            )
            + "\nSet them, or leave those players' cases out with -k. No call was made."
        )


def _dearest_call(endpoint: Endpoint, order: Order) -> float | None:
    if (price := price_of(endpoint)) is None:
        return None
    prompt = rehearse(order.plan.table, endpoint).prompt_tokens
    return (prompt * price.input_per_million + reply_cap(endpoint) * price.output_per_million) / 1e6


def _no_price(endpoint: Endpoint, pot: str) -> str:
    """The warning under the default budget. Under the user's own, it is raised."""
    if pot != DEFAULT_POT:
        raise GinEvalError(unknown_price(endpoint, pot))
    return unknown_price(endpoint, pot)


def unknown_price(endpoint: Endpoint, pot: str) -> str:
    problem = f"The price of {endpoint.player} ({endpoint.config.model}) is unknown"
    remedy = "Give it `price: {input_per_million: X, output_per_million: Y}`, with 0 if it is free."
    if pot != DEFAULT_POT:
        return f"{problem}, so the budget ({pot}) cannot be kept. {remedy}"
    return f"{problem}, so the default budget of ${DEFAULT_BUDGET_USD:g} does not cap it. {remedy}"


def _strictest(first: Limits, second: Limits) -> Limits:
    """Players that share a model share its limits."""
    values = (first.changed(), second.changed())
    keys = values[0].keys() | values[1].keys()
    return Limits(**{key: min(each[key] for each in values if key in each) for key in keys})
