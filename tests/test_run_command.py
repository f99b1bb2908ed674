"""`gin-eval run`, from an empty folder."""

import signal
from dataclasses import replace

import pytest

from gin_eval.fake_provider import Answer
from tests.project import wait_until

RPS = ("--game", "rps", "--positions", 10)


@pytest.fixture
def empty(project, monkeypatch):
    (project.root / "pytest.ini").unlink()
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "OPENAI_BASE_URL", "OPENAI_API_BASE"):
        monkeypatch.setenv(name, "")  # So that what a .env sets is undone afterwards.
        monkeypatch.delenv(name)
    return project


def files(project):
    return sorted(path.name for path in (project.root / "evals").glob("*"))


def test_two_bots_get_a_short_verdict(empty):
    run = empty.cli("run", "bot:random", "bot:expert", "--game", "rps")
    assert len(run.output.splitlines()) <= 15
    assert "bot:expert loses the fewest points, by a lead that is unlikely to be" in run.text
    assert run.text.endswith("Report: reports/report.html")
    assert empty.results()["positions"][0]["count"] == 500


def test_it_buys_only_what_is_new_and_pytest_replays_it(empty, fake):
    server = ("--api-base", fake.url, "--price", "1,2", *RPS)
    text = empty.cli("run", "step-900", "org/step-100", *server).text
    assert text.index("Cost: about $") < text.index("This run spent $0.0")
    assert {request.model for request in fake.requests} == {"step-900", "org/step-100"}
    assert "Cost: about" not in empty.cli("run", "step-900", "org/step-100", *server).text
    assert len(fake.requests) == 20

    for order in (["a", "step-900", "org/step-100"], ["org/step-100", "step-900", "a"]):
        lines = empty.cli("run", *order, *server).output.splitlines()
        names = [line.split()[0] for line in lines if "0.0%" in line]
        assert names == order
    recorded = empty.results()["positions"]
    empty.pytest("evals", "--gin-offline")
    assert (empty.results()["positions"], len(fake.requests)) == (recorded, 30)


def test_after_ctrl_c_the_same_command_goes_on(empty, fake):
    fake.script = lambda request: Answer(delay=2)
    command = ("run", "m", "--api-base", fake.url, "--price", "1,2", "--max-tokens", 100, *RPS)
    with empty.start(*command, module="gin_eval") as process:
        wait_until(lambda: fake.requests)
        process.send_signal(signal.SIGINT)
        output, _ = process.communicate(timeout=60)
    assert process.returncode == 130 and "run the same command again" in output
    fake.script = None
    empty.cli(*command)
    assert len(fake.requests) == 10


def test_an_edited_file_is_kept_and_an_unedited_one_makes_way(empty):
    bots = ("run", "bot:random", "bot:simple", "--positions", 5, "--game", "rps")
    empty.cli(*bots)
    file = empty.root / "evals/run.yaml"
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert "Overall" in empty.cli(*bots, "--game", "leduc_poker").text
    assert files(empty) == ["run-leduc_poker.yaml", "run-rps.yaml"]

    file = empty.root / "evals/run-rps.yaml"
    mine = file.read_text().replace("count: 5", "count: 6")
    file.write_text(mine)
    assert "holds your own edits" in empty.cli(*bots, "--game", "leduc_poker", expect=1).text
    empty.cli(*bots)
    assert (files(empty), file.read_text()) == (["run-rps.yaml", "run.yaml"], mine)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["gtp-5.2"], "The nearest name in its table is gpt-5.2."),
        (["claude-opsu-4-6"], "The nearest name there is claude-opus-4-6."),
        (["gpt-5.2"], "OPENAI_API_KEY is unset or empty. Set it, or write it in .env."),
        (["m", "--api-base", "os.environ/NO_SUCH_URL"], "NO_SUCH_URL is unset"),
        (["bot:exprt"], "Did you mean 'expert'?"),
        (["m", "--price", "3"], "such as 1.25,10"),
        (["m", "--api-base", "http://me:hunter2-secret@127.0.0.1:1/v1"], "may hold a secret"),
        (["bot:random", "--game", "openspiel:tic_tac_toe"], "Ask only for --games N"),
    ],
)
def test_a_mistake_gets_its_cause_and_writes_nothing(empty, words, cause):
    assert cause in empty.cli("run", *words, *RPS, expect=1).text
    assert [path for path in empty.root.rglob("*") if path.is_file()] == []


def test_it_warns_before_it_spends_and_shows_what_the_budget_bought(empty, fake):
    words = ("run", "m", "--api-base", fake.url, "--price", "100,100", "--budget", 0.2, *RPS)
    assert "probably too small" in empty.cli(*words, "--estimate").text
    assert (files(empty), fake.requests) == ([], [])
    text = empty.cli(*words, expect=1).text
    assert text.index("probably too small") < text.index("Partial results")
    assert 0 < len(fake.requests) < 10


def test_it_tells_of_a_clash_with_another_file(empty, fake):
    words = ("run", "m", "--api-base", fake.url, *RPS)
    assert "Warning" not in empty.cli(*words).text
    text = empty.cli(*words, "--name", "short", "--max-tokens", 100).text
    assert "`pytest evals` cannot run this with your other files" in text


def test_a_password_in_the_address_is_refused_once_and_costs_nothing(empty, fake, monkeypatch):
    monkeypatch.setenv("URL", fake.url.replace("//", "//me:hunter2-secret@"))
    words = ("run", "m", "--api-base", "os.environ/URL", "--price", "1,1", *RPS)
    assert "Take it out of the address" in empty.cli(*words, expect=1).text
    assert empty.results()["run"]["unconfirmed_spending_usd"] == 0


def test_one_player_plays_whole_games_against_a_bot(empty):
    empty.cli("run", "bot:random", "--game", "openspiel:tic_tac_toe", "--games", 3)
    assert (len(empty.games()), empty.results()["positions"]) == (6, [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_env_file_is_read_and_the_environment_wins(empty, fake, monkeypatch, encoding):
    key = "sk-from-the-file-0123456789"
    fake.behaviour = replace(fake.behaviour, key=key)
    lines = f'OPENAI_API_KEY="{key}"\r\nOPENAI_BASE_URL=http://127.0.0.1:1/v1\r\n'
    empty.write(".env", lines.encode(encoding))
    monkeypatch.setenv("OPENAI_BASE_URL", fake.url)
    empty.cli("run", "gpt-5.2", *RPS)
    assert len(fake.requests) == 10


def test_init_keeps_the_env_file_out_of_git(empty):
    ignored = empty.write(".gitignore", "build")
    empty.cli("init")
    empty.cli("init")
    assert ignored.read_text() == "build\n.env\n"
