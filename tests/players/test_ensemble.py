import re

import pytest

from gin_eval.fake_provider import Answer
from tests.project import PATIENT, SIMPLE, model

ROCK = {"type": "bot", "name": "Rock", "bot": "constant"}


def ensemble(*members, **keys):
    return {"type": "ensemble", "name": "Team", "members": list(members), **keys}


def voted(project):
    return [move for game in project.games() for move in project.moves(game) if "votes" in move]


@pytest.mark.parametrize(
    ("throws", "played"),
    [
        (["rock", "paper", "paper"], "paper"),
        (["scissors", "paper", "rock"], "scissors"),
        (["?", "?", "paper"], "paper"),
        (["?", "?", "?"], None),
    ],
)
def test_most_votes_win_then_the_earliest_and_failures_abstain(project, fake, throws, played):
    fake.script = lambda request: Answer(f'{{"move": "{throws["ABC".index(request.model)]}"}}')
    team = ensemble(*(model(fake.url, name) for name in "ABC"))
    keys = {"rules": {"max_rounds": 1}, "defaults": {"harness_config": {"max_retries": 1}}}
    project.eval_file(team, ROCK, game="rps", mirror=False, **keys)
    project.pytest("evals")
    (move,) = voted(project)
    assert move["action"] == (played and {"move": played})
    assert [vote["words"] or "?" for vote in move["votes"]] == throws
    assert [attempt["player"] for attempt in move["attempts"]] == ["A", "B", "C"]


def test_it_shares_out_phases_costs_what_its_members_do_and_replays(project, fake):
    members = model(fake.url, "A", explain=True), model(fake.url, "B"), PATIENT
    project.eval_file(ensemble(*members, phases={"draw": "Patient", "opening": ["B", "A"]}), SIMPLE)
    # Replies arrive in another order than they are asked for.
    fake.script = lambda request: Answer(delay=0.02 * (request.model == "A"))
    project.pytest("evals")
    recorded, moves = project.repeatable(), voted(project)
    voters = {move["phase"]: [vote["player"] for vote in move["votes"]] for move in moves}
    assert voters == {"opening": ["B", "A"], "draw": ["Patient"], "discard": ["A", "B", "Patient"]}
    for move in moves:
        backed_by_a = {"player": "A", "action": move["action"], "words": move["words"]}
        assert ("reason" in move) == (backed_by_a in move["votes"])
    row = project.rows()["Team"]
    assert row["calls"] == len(fake.requests)
    assert row["cost_usd"] == pytest.approx(sum(call["cost_usd"] for call in project.calls()))

    fake.stop()
    project.pytest("evals", "--gin-offline")
    assert project.repeatable() == recorded and voted(project) == moves
    (project.root / "evals").rename(project.root / "elsewhere")
    assert "2 cassettes are sound" in project.cli("cassettes", "verify").text


def test_one_members_outage_keeps_the_others_reply(project, fake):
    project.eval_file(ensemble(model(fake.url, "A"), model(fake.url, "B")), SIMPLE, mirror=False)
    fake.script = lambda r: Answer(status=401, delay=0.1) if r.model == "A" else Answer(delay=0.3)
    assert "Team: A could not go on" in project.pytest("evals", expect=1).text
    fake.script = None
    project.pytest("evals")
    assert len(fake.requests) == len(project.calls()) + 1


def test_the_estimate_counts_only_a_members_phases(project, fake):
    phases = {"draw": "A", "discard": "A"}
    project.eval_file(ensemble(model(fake.url, "A"), model(fake.url, "B"), phases=phases), SIMPLE)
    text = project.pytest("evals", "--gin-estimate", expect=None).text
    busy, idle = map(int, re.findall(r"Team: \w: 2 games; calls (?:about )?(\d+)", text))
    assert busy > 2 * idle


@pytest.mark.parametrize(
    ("team", "message"),
    [
        (ensemble(PATIENT, PATIENT), "names two members"),
        (
            ensemble(PATIENT, {"type": "human", "name": "Me"}),
            "a member is a model, an agent or a bot",
        ),
        (ensemble(PATIENT, SIMPLE, phases={"drew": "Simple"}), "Did you mean 'draw'?"),
        (ensemble(PATIENT, SIMPLE, phases={"draw": "Simpel"}), "Did you mean 'Simple'?"),
        (ensemble(PATIENT, SIMPLE | {"bot": "smple"}), "members[1].bot"),
        (ensemble(PATIENT, {"type": "llm", "name": "A"}), "members[1].llm_config"),
    ],
)
def test_a_bad_ensemble_is_explained(project, team, message):
    project.eval_file(team, SIMPLE)
    assert message in project.pytest("evals", "--gin-offline", expect=2).text
