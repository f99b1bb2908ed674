"""Which game a person plays next: an unfinished one, or else one on a seed that is new to them."""

from itertools import chain, count

from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.errors import GinEvalError, RecordingError
from gin_eval.common.settings import unknown
from gin_eval.engine.play import GamePlan
from gin_eval.evalfile.people import game_against, peoples_games, person_in, rivals_in
from gin_eval.evalfile.study import EvalFile, Seated
from gin_eval.players.protocol import PlayerSpec


def find_rival(file: EvalFile, name_or_id: str | None) -> Seated:
    """In a sweep, at the first of its tables."""
    rivals = rivals_in(file)[::-1]
    known = {r.spec.id: r for r in rivals} | {r.spec.name: r for r in rivals}
    names = list(dict.fromkeys(rival.spec.name for rival in rivals_in(file)))
    if name_or_id is None and len(names) > 1:
        raise GinEvalError(f"Choose an opponent with --against: {', '.join(names)}.")
    if name_or_id is not None and name_or_id not in known:
        raise GinEvalError(f"{file.label}: {unknown('opponent', name_or_id, known)}")
    return known[name_or_id or names[0]]


def next_game(
    file: EvalFile, rival: Seated, person: PlayerSpec, store: CassetteStore, seed: int | None = None
) -> GamePlan:
    games, problems = peoples_games(store)
    if problems:
        raise RecordingError(problems[0])
    own = [g for g in games if g["game"] == rival.table.game_name and person_in(g)[1] == person.id]
    plans = ((game_against(rival, person, g["seed"], person_in(g)[0]), g) for g in own)
    met = [plan for plan, game in plans if plan.identity == game]
    if unfinished := next((plan for plan in met if plan.needs_recording(store)), None):
        if seed not in (None, unfinished.seed):
            raise GinEvalError(
                f"Your game against {rival.spec.name} on seed {unfinished.seed} is unfinished. "
                "Leave out --seed to finish it first."
            )
        return unfinished
    seen = {game["seed"] for game in own}
    if seed in seen:
        raise GinEvalError(
            f"{person.name} has been dealt seed {seed} before, and would know what is coming. "
            "Leave out --seed to get a new one."
        )
    if seed is None:
        seed = next(s for s in chain(file.seeds, count(max(file.seeds) + 1)) if s not in seen)
    return game_against(rival, person, seed, seat=len(met) % 2)
