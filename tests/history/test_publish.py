import base64
import gzip
import json
import re
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import get_args

from playwright.sync_api import sync_playwright
from pydantic import BaseModel

from gin_eval.fake_provider import Answer
from gin_eval.report.history import fields
from gin_eval.report.history.publish import MANIFEST
from gin_eval.report.history.timeline import History
from gin_eval.results import models, positions, records
from tests.project import RANDOM, model

AGENT = """
def decide(turn):
    turn.memory.update(said="planted-memory")
    if turn.options["crash"]:
        raise RuntimeError("planted-crash at " + __file__)
    turn.ask("m", "planted-message")
    return turn.legal_actions[0]
"""
HOST = "llm01.acme.co.uk"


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


def found_in(folder, words):
    texts = [text for _, text in unpacked(folder)]
    return [word for word in words if any(word.encode() in text for text in texts)]


def test_nothing_private_is_published(project, fake, monkeypatch):
    monkeypatch.setattr("platform.node", lambda: "planted-box")
    fake.script = lambda request: Answer("a model's reply", model="/models/planted-weights.gguf")
    project.write("evals/agent.py", AGENT)
    project.write("evals/own.txt", "planted-prompt")
    plain = model(fake.url, "Z.ai GLM", "openai/m")
    plain["llm_config"] |= {"temperature": 0.375, "extra_body": {"route": HOST, HOST: 1}}
    agent = {"type": "agent", "name": "Agent", "agent": "agent.py:decide"}
    agent["models"] = {"m": {key: plain[key] for key in ("llm_config", "price") if key in plain}}
    options = {"crash": False, "odd": "planted-option"}
    keys = {"game": "rps", "rules": {"max_rounds": 1}, "mirror": False, "opponents": [RANDOM]}
    keys["positions"] = {"count": 2}
    project.eval_file(agent | {"options": options | {"planted-before": 1}}, **keys)
    project.pytest("evals")
    project.eval_file(
        plain,
        model(fake.url, "Own", "openai/m", prompts={"system": "own.txt"}),
        agent | {"options": options},
        agent | {"name": "Crash", "options": options | {"crash": True}},
        **keys,
    )
    (project.root / "evals/study.yaml").rename(project.root / "evals/planted-file.yaml")
    project.pytest("evals/planted-file.yaml", expect=None)
    results = project.results()
    results["run"]["warnings"].append(f"Cannot reach {HOST}.")
    project.write("reports/results.json", json.dumps(results))
    project.cli("history")
    assert "Only with --with-prompts" in project.cli("publish", "site").text
    assert "Also shown" in project.cli("publish", "whole", "--with-prompts").text

    shown = ["Z.ai GLM", "a model's reply", "0.375", "Rock Paper Scissors"]
    own = ["planted-prompt", "planted-memory", "planted-message"]
    private = [HOST, "planted-box", "planted-option", "planted-before", "planted-weights"]
    private += ["planted-crash", "planted-file", "127.0.0.1"]
    words = [*shown, *own, *private]
    assert found_in(project.root / "reports", words) == words
    assert found_in(project.root / "whole", [*words, str(project.root)]) == shown + own
    assert found_in(project.root / "site", [*words, str(project.root)]) == shown
    assert "settings that are not published" in (project.root / "site/history.html").read_text()
    assert project.play("site") == project.play()
    for new, old in zip(project.results("site")["positions"], results["positions"], strict=True):
        assert [row["loss"] for row in new["rows"]] == [row["loss"] for row in old["rows"]]
    project.cli("report", "--reports=site")


def test_a_gate_shows_its_figures_and_prompts_only_when_asked(project):
    shutil.copytree(Path(__file__).parents[1] / "frozen/v2-studies", project.root / "old")
    shutil.copytree(project.root / "old/reports/june", project.root / "reports")
    results = project.results()
    lines = [("Cause", HOST), ("Changed", HOST), ("Changed", "system + planted"), ("Evidence", "6")]
    results["gates"][0] |= {
        "verdict": "error",
        "headline": "No verdict.",
        "lines": lines,
        "summary": str(lines),
        "warnings": [HOST],
        "prompt_diff": ["system + planted"],
    }
    project.write("reports/results.json", json.dumps(results))
    project.cli("publish", "site")
    project.cli("publish", "whole", "--with-prompts")
    assert found_in(project.root / "site", [HOST, "planted"]) == []
    assert found_in(project.root / "whole", [HOST, "planted"]) == ["planted"]
    assert project.results("site")["gates"][0]["summary"] == "No verdict.\nEvidence: 6"


def models_in(annotation):
    inner = list(get_args(annotation))
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
        inner += [field.annotation for field in annotation.model_fields.values()]
    for each in inner:
        yield from models_in(each)


def test_every_field_is_either_published_or_withheld():
    for each in set(models_in(models.Results | records.GameRecord | positions.Answer | History)):
        name = each.__name__
        listed = f"{fields.PUBLISHED.get(name, '')} {fields.WITHHELD.get(name, '')}".split()
        assert sorted(listed) == sorted(each.model_fields), f"see {name} in {fields.__file__}"


def test_a_field_that_is_not_listed_is_not_published(project, monkeypatch):
    shutil.copytree(Path(__file__).parents[1] / "frozen/v2", project.root, dirs_exist_ok=True)
    monkeypatch.setitem(
        fields.PUBLISHED, "Results", fields.PUBLISHED["Results"].replace("digest", "")
    )
    project.cli("publish", "site")
    assert project.results()["digest"]
    assert project.results("site")["digest"] is None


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
