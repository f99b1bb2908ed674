import base64
import gzip
import json
import re
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from playwright.sync_api import sync_playwright

from gin_eval.fake_provider import Answer
from gin_eval.report.history.publish import MANIFEST, Cleaner
from tests.project import RANDOM, model

AGENT = """
def decide(turn):
    turn.memory.update(file=__file__, said=f"asked {turn.options['box']['host']}")
    if turn.options["crash"]:
        raise RuntimeError("planted-crash at " + __file__)
    return turn.legal_actions[0]
"""
PLANTED = {
    "sk-plantedplanted1234": "key sk-plantedplanted1234.",
    "plain-planted-secret": "it was plain-planted-secret",
    "planted-box": "on Planted-Box, slowly",
    "gpu.planted.internal": "cannot reach gpu.planted.internal",
    "plantedgw": "see https://plantedgw/v1?x=1 or plantedgw:8443",
    "10.9.8.7": "from 10.9.8.7:11434",
    "fd00:77::9": "from [fd00:77::9]",
    "planted-dir": "in /srv/planted-dir/x.py, ~/planted-dir and ../planted-dir/y",
    "planted space": "No such file: '/srv/planted space/x'",
    "plantedwin": r"at C:\Users\plantedwin\x and \\plantedwin\share",
    "planted_frame": 'Traceback (most recent call last):\n  File "x.py", line 1, in planted_frame',
}


def unpacked(folder):
    """The text of every file, and of whatever is packed inside one."""
    for path in folder.rglob("*"):
        if path.is_file():
            content = path.read_bytes()
            yield path, gzip.decompress(content) if path.suffix == ".gz" else content
            for packed in re.findall(rb"H4sI[\w+/=]+", content):
                yield path, gzip.decompress(base64.b64decode(packed))


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_nothing_private_is_published(project, fake, monkeypatch):
    everything = " ".join(PLANTED.values())
    monkeypatch.setattr("platform.node", lambda: "planted-box")
    fake.script = lambda request: Answer(everything, model="/models/planted-weights.gguf")
    project.write("evals/agent.py", AGENT)
    agent = {"type": "agent", "name": "Agent", "agent": "agent.py:decide"}
    options = {"crash": False, "box": {"host": "plantedpeer"}, "odd": "planted-option"}
    keys = {"game": "rps", "rules": {"max_rounds": 1}, "mirror": False, "opponents": [RANDOM]}
    keys["positions"] = {"count": 2}
    project.eval_file(agent | {"options": options | {"odd": "planted-before"}}, **keys)
    project.pytest("evals")
    project.eval_file(
        model(fake.url, "On planted-box", "openai/m"),
        agent | {"options": options},
        agent | {"name": "Crash", "options": options | {"crash": True}},
        **keys,
    )
    project.pytest(project.root / "evals", expect=None)
    results = project.results()
    results["run"]["warnings"] += PLANTED.values()
    project.write("reports/results.json", json.dumps(results))
    monkeypatch.setenv("LATER_API_KEY", "plain-planted-secret")
    project.cli("history")
    project.cli("publish", "site")

    private = [*PLANTED, "plantedpeer", "planted-option", "planted-before", "planted-weights"]
    private += ["planted-crash", "127.0.0.1", str(project.root)]
    for folder, expected in [("reports", private), ("site", [])]:
        texts = [text.lower() for _, text in unpacked(project.root / folder)]
        assert [w for w in private if any(w.lower().encode() in t for t in texts)] == expected
    assert project.play("site") == project.play()
    for new, old in zip(project.results("site")["positions"], results["positions"], strict=True):
        assert [row["loss"] for row in new["rows"]] == [row["loss"] for row in old["rows"]]
    project.cli("report", "--reports=site")


@pytest.mark.parametrize(
    "text",
    [
        "openai/gpt-5.2 and ollama/llama3:70b won 3/4, and/or 50%/60%",
        "pytest evals/a.yaml::a-vs-b --gin-offline",
        'At 2026-03-01T10:20:30+00:00, {"deadwood":10} </think>',
    ],
)
def test_ordinary_text_is_kept(text):
    assert Cleaner(Path("/project"), "box", [], []).text(text) == text


def test_only_its_own_files_are_replaced_or_deleted(project):
    assert "results.json" in project.cli("publish", "site", expect=1).text
    shutil.copytree(Path(__file__).parents[1] / "frozen/v2", project.root, dirs_exist_ok=True)
    site, outside = project.root / "site", project.write("outside.txt", "mine")
    project.write("site/CNAME", "mine")
    theirs = project.write("site/index.html", "mine")
    before = files(site)
    assert "index.html is in the way" in project.cli("publish", "site", expect=1).text
    assert files(site) == before
    theirs.unlink()
    project.cli("publish", "site")
    (log,), (script,) = site.glob("games/*"), site.glob("viewer/*")
    script.write_text("edited")
    manifest = json.loads((site / MANIFEST).read_text())
    outside.write_bytes(log.read_bytes())
    manifest["../outside.txt"] = manifest[f"games/{log.name}"]
    (site / MANIFEST).write_text(json.dumps(manifest))
    assert "is in the way" in project.cli("publish", "site", expect=1).text
    project.write("reports/games.jsonl", "")
    project.cli("publish", "site")
    assert [path.exists() for path in (log, script, outside, site / "CNAME")] == [
        False,
        *[True] * 3,
    ]
    assert "is in the way" in project.cli("publish", "reports", expect=1).text


def test_every_link_works_from_a_subfolder(revised, tmp_path):
    revised.cli("publish", tmp_path / "some where/board")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, sync_playwright() as playwright:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 375, "height": 800})
            follow_links(page, f"http://127.0.0.1:{server.server_port}/some%20where/board/")
        finally:
            server.shutdown()


def follow_links(page, base):
    problems, links = [], set()
    page.on("console", lambda said: said.type == "error" and problems.append(said.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: problems.append(dialog.message) or dialog.dismiss())
    for name in ("", "viewer.html", "history.html"):
        page.goto(base + name)
        links |= set(page.evaluate("[...document.links].map(link => link.href)"))
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert page.locator("h2", has_text="<img src=x").count() == 1
    assert page.locator(".gin-chart").count() == 5
    addresses = {link.partition("#")[0] for link in links}
    assert {base + name for name in ("history.html", "positions.jsonl", "report.html")} < addresses
    for address in addresses:
        assert address.startswith(base)
        assert page.request.get(address).ok, address
    with page.expect_response(re.compile(r"/viewer/.*\.js")) as script:
        page.goto(min(link for link in links if "#game=" in link))
    assert script.value.ok
    assert not problems
