"""Fixed positions: histories against scripted opponents, so that every throw's value is exact.

A point is a round won, and a round lost is a point less. Recordings depend on every draw from
`rng`, so neither their number nor their order may change.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from gin_eval.common.randomness import Rng
from gin_eval.games.positions import Position, Skill, Twin
from gin_eval.games.rps import scripts
from gin_eval.games.rps.rules import MOVES, RpsView, Rules, counter, round_winner
from gin_eval.games.rps.scripts import CERTAIN, Round, Script
from gin_eval.games.sampling import position_id

_TWIN_EVERY = 16


class _Kind(NamedTuple):
    """The positions that test one skill."""

    skill: Skill
    script: Callable[[int, Rng], Script]
    fewest_rounds: int
    most_rounds: int


def _skill(key: str, label: str, opponent: str) -> Skill:
    # Never "provable": no history proves what an opponent will do next.
    meaning = f"The opponent {opponent}, and the throw that beats its likeliest next one passes."
    return Skill(key, label, meaning, "clear")


_CONSTANT = _skill("constant", "Beats a constant throw", "always makes the same throw")
_BIASED = _skill("biased", "Beats a favourite throw", "makes one throw 70% of the time")
_CYCLE = _skill("cycle", "Beats a cycle", "repeats a sequence of two to four throws")
_REACTION = _skill("reaction", "Beats a reaction", "chooses its throw from the last round")
_CHANGE = _skill("change", "Follows a change", "changed its pattern 8 to 10 rounds ago")
_KINDS = (
    _Kind(_CONSTANT, scripts.constant, 10, 16),
    _Kind(_BIASED, scripts.biased, 20, 30),
    _Kind(_CYCLE, scripts.cycle, 14, 20),
    _Kind(_REACTION, scripts.reaction, 16, 24),
    _Kind(_CHANGE, scripts.change, 20, 26),
)


def skills(rules: Rules) -> list[Skill]:
    return [kind.skill for kind in _kinds(rules)]


def block(rules: Rules, seed: int, index: int, size: int) -> list[Position]:
    rng = Rng("rps positions", 1, seed, index)
    kinds = _kinds(rules)
    questions = _questions(kinds, rng)
    positions: list[Position] = []
    for number in range(size):
        name = position_id(seed, index, size, number)
        if not kinds:
            positions.append(_opening(name, seat=number % 2))
        elif (number + 1) % _TWIN_EVERY == 0:
            original = rng.choice(positions[1 - _TWIN_EVERY :])  # Those since the last twin.
            positions.append(_twin(name, original, rng.choice((1, 2))))
        else:
            kind, answer = next(questions)
            positions.append(_position(name, kind, answer, rules, rng))
    return positions


def _longest_history(rules: Rules) -> int:
    # In a longer one a random player would often have ended the match. Keeping only the histories
    # in which it had not would favour ties, and its own throws would give the pattern away.
    return min(rules.max_rounds - 1, 2 * (rules.target_wins - 1))


def _kinds(rules: Rules) -> list[_Kind]:
    return [kind for kind in _KINDS if kind.fewest_rounds <= _longest_history(rules)]


def _questions(kinds: Sequence[_Kind], rng: Rng) -> Iterator[tuple[_Kind, int]]:
    """Each kind takes its turn, and so does each of its answers, so every prefix is a fair mix."""
    while True:
        answers = {kind: rng.shuffled(MOVES) for kind in kinds}
        for _ in MOVES:
            for kind in rng.shuffled(kinds):
                yield kind, answers[kind].pop()


def _position(name: str, kind: _Kind, answer: int, rules: Rules, rng: Rng) -> Position:
    rounds, likeliest, chance = _readable_history(kind, rules, rng)
    # The game is the same with the throws rotated, so any history can be given any answer.
    view = _view(_rotated(rounds, answer - counter(likeliest)), seat=rng.choice((0, 1)))
    # The answer beats the likeliest throw, and loses to one of the two others.
    best = chance - (CERTAIN - chance) // 2
    # The throw after the answer loses to the likeliest one, and the third ties with it.
    values = {answer: best, (answer + 1) % 3: -best, (answer + 2) % 3: 0}
    return Position(
        id=name,
        source=name,
        view=view,
        losses=tuple((best - values[throw]) / CERTAIN for throw in MOVES),
        forfeit_loss=(best + CERTAIN) / CERTAIN,  # A forfeit loses the round for certain.
        weight=1.0,
        skills={kind.skill.key: (answer,)},
    )


def _readable_history(kind: _Kind, rules: Rules, rng: Rng) -> tuple[list[Round], int, int]:
    """The rounds, the opponent's likeliest next throw, and the chance of that throw."""
    lengths = range(kind.fewest_rounds, min(kind.most_rounds, _longest_history(rules)) + 1)
    steps = Round(rng.choice(MOVES), rng.choice(MOVES))  # Drawn once, so no retry can skew them.
    while True:
        script = kind.script(rng.choice(lengths), rng)
        rounds = scripts.play(script, steps, rng)
        if rounds is None or max(_view(rounds, 0).scores) >= rules.target_wins:
            continue
        if scripts.is_readable(script, rounds):
            return rounds, (rounds[-1].mine + steps.mine) % 3, script.chance


def _opening(name: str, seat: int) -> Position:
    """For matches too short to show any pattern. Every throw is as good, and only failing costs."""
    return Position(name, name, _view([], seat), (0.0, 0.0, 0.0), forfeit_loss=1.0, weight=1.0)


def _twin(name: str, original: Position, step: int) -> Position:
    """It has no weight and tests no pattern, since its original has been counted for both."""
    view: RpsView = original.view
    rounds = [Round(*throws) for throws in zip(view.mine, view.theirs, strict=True)]
    return replace(
        original,
        id=name,
        view=_view(_rotated(rounds, step), view.seat),
        losses=tuple(original.losses[(throw - step) % 3] for throw in MOVES),
        weight=0.0,
        skills={},
        twin=Twin(original.id, tuple(((throw + step) % 3,) for throw in MOVES)),
    )


def _rotated(rounds: Sequence[Round], step: int) -> list[Round]:
    return [Round((mine + step) % 3, (theirs + step) % 3) for mine, theirs in rounds]


def _view(rounds: Sequence[Round], seat: int) -> RpsView:
    mine = bytearray(each.mine for each in rounds)
    theirs = bytearray(each.theirs for each in rounds)
    moves = (mine, theirs) if seat == 0 else (theirs, mine)
    winners = list(map(round_winner, *moves))
    return RpsView(seat, (winners.count(0), winners.count(1)), len(rounds), moves)
