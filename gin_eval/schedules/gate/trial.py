"""Tries a gate's rules and margin on bots, since a gate that cannot fail must not pass."""

from pathlib import Path

from gin_eval.cassettes.store import DEFAULT_RUN, CassetteStore
from gin_eval.jobs.job import Replayer
from gin_eval.players.bot import BotSpec
from gin_eval.results.gate import GateSettings
from gin_eval.results.work import Work
from gin_eval.schedules.gate.steps import Side, Steps

# A gate fails most candidates that are worse by this much of its margin.
_ENOUGH_OF_THE_MARGIN = 0.75


def cannot_fail(settings: GateSettings, kind: Steps) -> str | None:
    """Why the gate would not fail random moves against a strong bot, and what to change."""
    game = kind.table.game
    if game.strong_bot is None or "random" not in game.bots:
        return None
    random = BotSpec(type="bot", name="random moves in a trial", bot="random")
    strong = BotSpec(type="bot", name="a strong bot in a trial", bot=game.strong_bot)
    trial = kind.for_a_trial(strong)
    evidence = trial.evidence(settings.model_copy(update={"require": "not_worse"}))
    replayer = Replayer(CassetteStore(Path(), DEFAULT_RUN))  # Bots have no recordings.
    for step in trial.for_sides([Side(random, kind.table), Side(strong, kind.table)]):
        work = Work()
        for group in step:
            work.add(replayer.work(group))
        evidence.add(work.of(random.name), work.of(strong.name))
        worsening = evidence.worsening()
        is_shown = worsening and worsening.interval and worsening.interval[0] > 0
        if worsening and is_shown and worsening.mean >= _ENOUGH_OF_THE_MARGIN * evidence.margin:
            return None
        if evidence.rule.is_stuck:
            break
    return (
        f"Under this file's rules and margin the gate would not fail random moves against the "
        f"{game.strong_bot} bot, so a pass would mean nothing. {evidence.how_to_sharpen()}"
    )
