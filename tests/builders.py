"""Game records, answers, gates and run summaries for tests, with no game played."""

from gin_eval.common.settings import Settings
from gin_eval.games.metrics import Metric
from gin_eval.games.protocol import Game
from gin_eval.results.gate import GateResult, GateSettings
from gin_eval.results.positions import Answer, SkillGrade
from gin_eval.results.records import Conditions, GameRecord, SeatRecord, Versions
from gin_eval.results.run_summary import RunSummary


class DartsRules(Settings):
    legs: int = 3
    double_out: bool = False


class Darts(Game):
    """A game that declares metrics and nothing else."""

    title = "Darts"
    rules_type = DartsRules

    def metrics(self):
        return [
            Metric("bulls", "Bulls", "Aim", "Bullseyes per throw.", headline=True),
            Metric("visit", "Visit score", "Scoring", "Points per visit.", kind="mean"),
            Metric(
                "hits",
                "Hits",
                "Aim",
                "Hits per throw.",
                chance=0.25,
                headline=True,
                by_opponent=True,
            ),
            *(
                Metric(
                    f"leg{n}", f"Leg {n}", "Form", "Hits per throw.", chance=0.2, series="By leg"
                )
                for n in (1, 2, 3)
            ),
            Metric("outs", "Checkouts", "Finishing", "Checkouts per try."),
        ]


def install_darts(monkeypatch):
    monkeypatch.setattr("gin_eval.results.records.game_type", {"darts": Darts}.__getitem__)


def game_record(first, second, winner, *, seed=1, game="darts", seats=None, **fields):
    """`seats` maps a player's name to the fields of its SeatRecord."""
    players = (first, second)
    conditions = fields.pop("conditions", Conditions())
    identity = f"{game}-{seed}-{first}-{second}-{conditions.model_dump_json()}"
    usual = {
        "id": identity,
        "scores": tuple(100 if name == winner else 40 for name in players),
        "moves_file": "games/moves.jsonl.gz",
        "versions": Versions(engine=1, prompt=conditions.prompts),
    }
    return GameRecord(
        game=game,
        conditions=conditions,
        seed=seed,
        players=players,
        winner=winner,
        seats=tuple(
            SeatRecord(**{"id": name, "type": "bot", **(seats or {}).get(name, {})})
            for name in players
        ),
        **(usual | fields),
    )


def matchup_records(first, second, results, **fields):
    """`results` has a word for each seed and a letter for each game, as in "WW WL DL".

    W is a win for `first`, L a loss and D a draw. A seed's second game swaps the seats.
    """
    winners = {"W": first, "L": second, "D": None}
    return [
        game_record(*seating, winners[letter], seed=seed, **fields)
        for seed, word in enumerate(results.split(), start=1)
        for letter, seating in zip(word, [(first, second), (second, first)], strict=False)
    ]


def lucky_records(first, second, scores, **fields):
    """`scores` has the raw (0, 0.5 or 1) and adjusted score of `first` on each seed."""
    words = " ".join({0: "LL", 0.5: "WL", 1: "WW"}[raw] for raw, _ in scores)
    luck = [sign * (raw - adjusted) for raw, adjusted in scores for sign in (1, -1)]
    records = matchup_records(first, second, words, **fields)
    return [r.model_copy(update={"luck": each}) for r, each in zip(records, luck, strict=True)]


def answers_of(player, losses, *, legal=None, **fields):
    """One for each loss, from 20 source games in turn. Only the first `legal` pass that skill."""
    usual = {"game": "gin_rummy", "player_type": "llm", "calls": 1}
    answers = []
    for index, loss in enumerate(losses):
        is_legal = legal is None or index < legal
        answers.append(
            Answer(
                player=player,
                player_id=player,
                seed=1,
                index=index,
                position=f"p{index}",
                source=f"source{index % 20}",
                phase="discard",
                view={},
                legal_actions=[],
                action={},
                choice=0,
                words="a move",
                best={},
                best_words="the best move",
                given_up=False,
                loss=loss,
                chance_loss=3,
                forfeit_loss=9,
                weight=1,
                skills={"legal": SkillGrade(passed=is_legal, chance=None)},
                **(usual | fields),
            )
        )
    return answers


def gate_result(candidate, baseline, verdict, **fields):
    usual = {
        "headline": f"{candidate} was tried against {baseline}.",
        "summary": f"{candidate} was tried against {baseline}.",
        "warnings": [],
        "game": "darts",
        "settings": GateSettings(candidate=candidate, baseline=baseline),
        "fake": False,
        "log_likelihood_ratios": [0.5, 1.2, 3.1],
        "bounds": (-2.94, 2.94),
        "first_recorded": None,
        "last_recorded": None,
    }
    return GateResult(candidate=candidate, baseline=baseline, verdict=verdict, **(usual | fields))


def run_summary(**fields):
    usual = {
        "started_at": "2026-03-01T12:00:00Z",
        "seconds": 2.5,
        "host": "example",
        "versions": {"gin-eval": "0.1.0"},
        "command": "pytest evals -n 8",
        "whole_command": "pytest evals",
        "replay_command": "pytest evals --gin-offline",
        "cases_in_study": 10,
        "cases_counted": 10,
    }
    return RunSummary(**(usual | fields))
