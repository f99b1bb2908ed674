"""Finding out, before a run, whether its models can be reached. Nothing here is recorded."""

import asyncio
import json
from collections.abc import Sequence
from typing import NamedTuple

from gin_eval.players.schema import reply_schema
from gin_eval.providers import client
from gin_eval.providers.endpoint import Endpoint
from gin_eval.providers.faults import ProviderError
from gin_eval.providers.reply import Reply
from gin_eval.providers.shape import Shape

PATIENCE_SECONDS = 60

# A game's request in miniature. Some formats are refused unless the prompt has the word "JSON".
_ACTIONS = [{"move": "left"}, {"move": "right"}]
_MESSAGES = [
    {"role": "system", "content": "This is a test. Reply at once with one of the JSON actions."},
    {"role": "user", "content": "\n".join(["Choose either:", *map(json.dumps, _ACTIONS)])},
]


class Trial(NamedTuple):
    players: list[str]
    outcome: Reply | ProviderError


def try_models(endpoints: Sequence[Endpoint]) -> list[Trial]:
    """One short call with a game's own settings, shared by the players whose settings are equal."""
    groups: list[list[Endpoint]] = []
    for endpoint in endpoints:
        for group in groups:
            if (group[0].config, group[0].reply_format) == (endpoint.config, endpoint.reply_format):
                group.append(endpoint)
                break
        else:
            groups.append([endpoint])
    client.load()
    return asyncio.run(_try_all(groups))


async def _try_all(groups: list[list[Endpoint]]) -> list[Trial]:
    try:
        # One at a time, which no rate limit and no serial server minds.
        return [Trial([e.player for e in group], await _try(group[0])) for group in groups]
    finally:
        await client.close()


async def _try(endpoint: Endpoint) -> Reply | ProviderError:
    by = endpoint.reply_format
    shape = None if by == "text" else Shape(by, reply_schema(_ACTIONS))
    patience = client.FLEX_QUEUE_SECONDS if endpoint.config.is_flex else PATIENCE_SECONDS
    try:
        async with asyncio.timeout(patience):
            return await client.complete(endpoint.config, _MESSAGES, endpoint.price, shape)
    except TimeoutError:
        return ProviderError("server", f"No answer within {patience} s.")
    except ProviderError as error:
        return error
