import pytest

from gin_eval.evalfile.study import load_study

CLEAN = """\
players:
  - {type: bot, name: Zoë, bot: simple, noise: 0.1}
  - {type: bot, name: Patient, bot: patient}
seeds: [10, 2]
"""
BOMB = "a: &a [x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 8)}]\n"
    for old, new in zip("abcdefghijk", "bcdefghijkl", strict=True)
)
MERGE_BOMB = "a: &a {}\n" + "".join(
    f"{new}: &{new} {{<<: [{', '.join([f'*{old}'] * 8)}]}}\n"
    for old, new in zip("abcdefghijk", "bcdefghijkl", strict=True)
)


def load(tmp_path, content):
    path = tmp_path / "a.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_study({path: "a.yaml"})


def games(tmp_path, content):
    study = load(tmp_path, content)
    assert not study.errors
    return [job.identity for schedule in study.schedules() for job in schedule.jobs()]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        f"\ufeff{CLEAN}".encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        f"---\n{CLEAN}...\n",
        CLEAN.replace("0.1", "1e-1"),
        CLEAN.replace("0.1", '"0.1"'),
        CLEAN.replace("10", "010"),
        CLEAN.replace("ë", "e\N{COMBINING DIAERESIS}"),
        CLEAN + "rules:\n  # target_score: 50\nmirror: yes\n",
        CLEAN + "rules: {target_score: 100}\nhistory_level: last3\nprompts: {version: 1}\n",
        CLEAN.replace("- {type: bot, name: Z", "- &z {type: bot, name: Z").replace(
            "type: bot, name: P", "<<: *z, noise: 0, name: P"
        ),
    ],
)
def test_the_same_games(tmp_path, saved):
    assert games(tmp_path, saved) == games(tmp_path, CLEAN)


@pytest.mark.parametrize("name", ["no", "4.10", "007", "1e3", "2026-03-01", "12:30"])
def test_a_name_stays_as_typed(tmp_path, name):
    assert games(tmp_path, CLEAN.replace("Zoë", name))[0]["seats"][0]["id"] == name


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        pytest.param(CLEAN.encode("cp1252"), "Save the file as UTF-8", id="cp1252"),
        pytest.param(f"{CLEAN}---\n{CLEAN}", "expected a single document", id="two documents"),
        pytest.param(CLEAN + "#" * 600_000, "larger than the limit", id="size"),
        pytest.param(CLEAN.replace(": ", ":\xa0"), "no-break spaces", id="pasted"),
        pytest.param(BOMB, "once aliases expand", id="aliases"),
        pytest.param(MERGE_BOMB, "once aliases expand", id="merges"),
        pytest.param("a: &a [*a]", "an alias holds itself", id="loop"),
        pytest.param("a: " + "[" * 50_000, "levels deep", id="depth"),
        pytest.param(CLEAN.replace("[10, 2]", "{count: 1e9}"), "100000", id="seeds"),
        pytest.param(f"seeds: [1]\nplayers: [{'x, ' * 101}]", "at most 100", id="players"),
        pytest.param("seeds: !!python/tuple [1]", "tag", id="tag"),
    ],
)
def test_refused_with_the_cause(tmp_path, content, cause):
    (error,) = load(tmp_path, content).errors.values()
    assert cause in error
