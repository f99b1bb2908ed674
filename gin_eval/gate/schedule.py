"""Runs a gate: takes its pairs in seed order until the evidence decides."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from gin_eval.cassettes.store import CASSETTE_SUFFIX, CassetteStore, identity_in
from gin_eval.common.errors import BudgetSpentError, GinEvalError, RecordingError
from gin_eval.engine.plan import GamePlan
from gin_eval.engine.record import record_of
from gin_eval.engine.replay import replay
from gin_eval.evalfile.cases import Case, Gate
from gin_eval.gate.verdict import Evidence, seeds_for, usual_seeds
from gin_eval.players.registry import player_spec
from gin_eval.results.gate import GateResult
from gin_eval.results.records import GameRecord

Fetch = Callable[[Case, Sequence[Case]], list[GameRecord]]
"""Gives a case's records. If it must buy them, it may start on the cases that come next."""


def run_gate(gate: Gate, store: CassetteStore, fetch: Fetch) -> tuple[GateResult, list[GameRecord]]:
    """The verdict, and the games that count."""
    settings, table = gate.settings, gate.table
    evidence = Evidence(settings, table.game_name, table.game, datetime.now(UTC))
    try:
        seeds = usable_seeds(gate, store)
        if missing := len(gate.by_seed) - len(seeds):
            evidence.warnings.append(
                f"The run {settings.baseline_run} lacks {missing} of the seeds."
            )
        queue = [case for seed in seeds for case in seed]
        for index, seed in enumerate(seeds):
            earlier = [_earlier_pair(gate, case, store) for case in seed if settings.baseline_run]
            pairs = [
                fetch(case, queue[after : after + settings.lookahead])
                for after, case in enumerate(seed, index * len(seed) + 1)
            ]
            evidence.add_seed(pairs, earlier)
            if evidence.is_complete:
                break
    except BudgetSpentError as error:
        return evidence.result(("inconclusive", str(error))), evidence.records
    except GinEvalError as error:
        return evidence.result(("error", str(error))), evidence.records
    return evidence.result(), evidence.records


def run_recorded(gate: Gate, store: CassetteStore) -> tuple[list[GameRecord], bool]:
    """The recorded games that count, and whether the gate needs more."""
    needs_more = False

    def fetch(case: Case, _: Sequence[Case]) -> list[GameRecord]:
        nonlocal needs_more
        if needs_more := not case.is_recorded(store):
            raise RecordingError("not recorded")
        return [record_of(replay(plan, store)) for plan in case.plans]

    return run_gate(gate, store, fetch)[1], needs_more


def too_few_seeds(gate: Gate, store: CassetteStore) -> str | None:
    """A warning to give before any money is spent."""
    have, enough = len(usable_seeds(gate, store)), seeds_for(gate.settings, gate.table.game)
    if have >= enough:
        return None
    return (
        f"{gate.name} has {have} seeds, which are probably too few to decide. About {enough} "
        "usually do, and it stops buying as soon as it decides."
    )


def expected_seeds(gate: Gate, store: CassetteStore) -> int:
    """How many an undecided gate should have used, recorded ones included, when it decides."""
    seeds, usual = usable_seeds(gate, store), usual_seeds(gate.settings, gate.table.game)
    played = 0
    while played < len(seeds) and all(case.is_recorded(store) for case in seeds[played]):
        played += 1
    # One that is still undecided near its usual length is a close one, with some way to go.
    return min(max(usual, played + usual // 2), len(seeds))


def usable_seeds(gate: Gate, store: CassetteStore) -> list[list[Case]]:
    """With `baseline_run`, only those that the earlier run has: it is never bought."""
    run = gate.settings.baseline_run
    if run is None:
        return gate.by_seed
    if run == store.run:
        raise RecordingError(f"{run} is the baseline's run. Name another with --gin-run.")
    earlier = CassetteStore(store.root, run)
    seeds = [
        seed
        for seed in gate.by_seed
        if all(_namesakes(plan, earlier) for case in seed for plan in case.plans)
    ]
    if not seeds:
        raise RecordingError(
            f"{earlier.folder} holds no pair of {gate.settings.candidate} against these opponents "
            f"on these seeds. Its runs are: {', '.join(store.runs()) or 'none'}. To record a "
            "baseline, run this file without its `gate`, under --gin-run NAME."
        )
    return seeds


def _namesakes(plan: GamePlan, store: CassetteStore) -> list[Path]:
    """Cassettes of the same ids on the same seed, whatever their settings."""
    return sorted(store.cassette(plan.stem).parent.glob(f"seed{plan.seed}-*{CASSETTE_SUFFIX}"))


def _earlier_pair(gate: Gate, case: Case, store: CassetteStore) -> list[GameRecord]:
    earlier = CassetteStore(store.root, str(gate.settings.baseline_run))
    plans = [_as_it_was(plan, plan.players.index(case.players[0]), earlier) for plan in case.plans]
    return [record_of(replay(plan, earlier)) for plan in plans]


def _as_it_was(plan: GamePlan, seat: int, earlier: CassetteStore) -> GamePlan:
    """The same game in the earlier run, where only the candidate's settings may have differed."""
    if not plan.needs_recording(earlier):
        return plan
    found = []
    for identity in map(identity_in, _namesakes(plan, earlier)):
        players = list(plan.players)
        players[seat] = player_spec({**identity["seats"][seat], "name": players[seat].name})
        then = GamePlan(plan.table, plan.seed, (players[0], players[1]))
        if then.identity == identity and players[seat].id == plan.players[seat].id:
            found.append(then)
    if len(found) > 1:
        raise RecordingError(
            f"{earlier.folder} holds {plan.players[seat].name} under {len(found)} different "
            f"settings on seed {plan.seed}, so the baseline is unclear. Keep one of: "
            + ", ".join(str(earlier.cassette(then.stem)) for then in found)
        )
    if not found:
        raise earlier.missing(plan.identity, advice="Only the candidate's settings may differ.")
    return found[0]
