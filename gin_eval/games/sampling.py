"""Draws positions from games among bots, with weights that undo the unevenness of the draw.

Recordings depend on which positions are drawn, so nothing here may change its results. Each
choice rests on whole numbers, and losses are rounded first, so that all machines draw alike.
"""

from collections.abc import Callable, Mapping, Sequence
from math import isqrt
from typing import Any, NamedTuple

from gin_eval.common.errors import GinEvalError
from gin_eval.common.randomness import Rng
from gin_eval.games.protocol import Action, Bot, Game, Position

FIRST_TRAINING_SEED = 2**53
"""An eval file can name only seeds below this, for its games and for its sets of positions."""

_POOL = 24
"""Decisions played for each position of a block, so that a game gives only a few."""
_CANDIDATES = 2.4
"""Decisions valued for each position. Valuing costs far more than playing."""
_MOST_GAMES = 100
"""For each position. A game that needs more has next to no choices."""


class Member(NamedTuple):
    """One of the cast that plays the games."""

    bot: Bot
    noise: float
    """The share of its moves that are random."""


class Candidate(NamedTuple):
    """A decision that may become a position."""

    source: str
    view: Any
    weight: float = 1.0
    losses: Sequence[float] = ()
    forfeit_loss: float = 0.0
    skills: Mapping[str, Sequence[int]] = {}
    source_views: Sequence[Any] = ()
    """Every decision of its source game, drawn or not."""

    def as_position(self, name: str) -> Position:
        return Position(
            name, self.source, self.view, self.losses, self.forfeit_loss, self.weight, self.skills
        )


def position_id(seed: int, index: int, size: int, place: int) -> str:
    """The seed, and the position's number in its set."""
    return f"{seed}-{index * size + place + 1}"


def candidates(
    game: Game[Any],
    cast: Sequence[Member],
    seed: int,
    index: int,
    size: int,
    promise: Callable[[Any], int],
) -> list[Candidate]:
    """Valued decisions for one block. `promise` is a quick guess at how much a view is wanted."""
    pool: list[tuple[str, Any]] = []
    games = {}
    for number in range(_MOST_GAMES * size):
        source = f"{seed}-{index}-{number}"
        games[source] = _decisions(game, cast, source)
        pool += [(source, view) for view in games[source]]
        if len(pool) >= _POOL * size:
            break
    else:
        raise GinEvalError(f"{game.title} offers too few choices to make positions from.")
    promises = [promise(view) for _, view in pool]
    rng = Rng("positions", "candidates", seed, index)
    chosen = []
    for place, chance in draw(promises, round(_CANDIDATES * size), rng):
        source, view = pool[place]
        weight = size / len(pool) / chance
        chosen.append(Candidate(source, view, weight, source_views=games[source]))
    return valued(game, chosen)


def valued(game: Game[Any], unvalued: Sequence[Candidate]) -> list[Candidate]:
    """The same candidates with their losses."""
    result = []
    all_values = game.action_values([candidate.view for candidate in unvalued])
    for candidate, values in zip(unvalued, all_values, strict=True):
        best = max(values)
        losses = tuple(round(float(best - value), 9) for value in values)
        forfeit = game.forfeit_value(candidate.view)
        forfeit_loss = max(*losses, 0.0 if forfeit is None else round(float(best - forfeit), 9))
        result.append(candidate._replace(losses=losses, forfeit_loss=forfeit_loss))
    return result


def spread(losses: Sequence[float], floor: int) -> int:
    """How far players' losses may differ here, in hundredths of a point.

    The score varies least when positions are drawn in proportion to this. A player may give up
    anywhere, so `floor` keeps a dull position from being very rare and thus very heavy.
    """
    squares = sum(round(100 * loss) ** 2 for loss in losses)
    return isqrt(squares // len(losses) + floor**2)


def select(wanted: Sequence[tuple[Candidate, int]], count: int, rng: Rng) -> list[Candidate]:
    """`count` candidates, such that each decision played had a chance in proportion to its want.

    They come in random order, which makes every prefix a fair sample too.
    """
    sizes = [max(1, round(1000 * candidate.weight * want)) for candidate, want in wanted]
    chosen = []
    for place, chance in draw(sizes, count, rng):
        candidate, _ = wanted[place]
        chosen.append(candidate._replace(weight=round(candidate.weight / chance, 6)))
    return rng.shuffled(chosen)


def draw(sizes: Sequence[int], count: int, rng: Rng) -> list[tuple[int, float]]:
    """Exactly `count` different places, each with the chance that it had of being drawn.

    This is systematic sampling (Madow, 1949): the sizes are laid end to end and marked at even
    steps from a random start. So chances are in proportion to sizes, and the draw is spread evenly
    over the list. A size that would span a whole step is taken for certain.
    """
    total = sum(sizes)
    drawn = {}
    for place in sorted(range(len(sizes)), key=lambda place: -sizes[place]):
        if sizes[place] * count < total:
            break
        drawn[place] = 1.0
        total -= sizes[place]
        count -= 1
    reached = int(rng.random() * 2**53) * total >> 53
    for place, size in enumerate(sizes):
        if place in drawn:
            continue
        reached += size * count
        if reached >= total:
            reached -= total
            drawn[place] = size * count / total
    return sorted(drawn.items())


def _decisions(game: Game[Any], cast: Sequence[Member], source: str) -> list[Any]:
    """The views of both seats in one game, apart from forced moves.

    `source` names the game, and starts with the seed of its set and a dash.
    """
    rng = Rng("positions", "game", source)
    if int(source.partition("-")[0]) >= FIRST_TRAINING_SEED:
        # A range of its own, since among millions of games some would share a deal by chance.
        state = game.start(FIRST_TRAINING_SEED + int(rng.random() * 2**53))
    else:
        state = game.start(int(rng.random() * 2**31))
    members = [rng.choice(cast), rng.choice(cast)]
    policies = [members[seat].bot.start(Rng("positions", "bot", source, seat)) for seat in (0, 1)]
    views = []
    while seats := state.to_move():
        moves: dict[int, Action] = {}
        for seat in seats:
            view = state.view(seat)
            if len(view.legal_actions) == 1:
                moves[seat] = view.legal_actions[0]
                continue
            views.append(view)
            slips = rng.random() < members[seat].noise
            moves[seat] = rng.choice(view.legal_actions) if slips else policies[seat](view)
        state.play(moves)
    return views
