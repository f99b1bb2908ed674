"""The manual's commands, eval files and links.

Each page is followed from the top in a project of its own. Games are cut to a few moves, every
model is the fake provider, and `-n 8` is dropped.
"""

import io
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest
import yaml

from gin_eval.evalfile.schema import FileSchema
from gin_eval.players.model import ModelSpec
from tests.project import SIMPLE

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.M | re.S)
SHORT_RULES = {"gin_rummy": {"max_hands": 1, "max_turns": 2}, "rps": {"max_rounds": 2}}
# A gate refuses rules under which it cannot fail, and an earlier run must have had the same ones.
GATE_RULES = {"max_hands": 1}
GATED_LATER = {"production.yaml"}
NOT_RUN_HERE = {
    r"make |pip install /path": "CI is `make test`, and `make install-check` installs",
    r"examples/negotiation": "test_example_package.py",
    r"gin-eval fake-provider": "it serves for ever: test_fake_provider.py",
    r"hf download|convert_hf_to_gguf|llama-server|import load_dataset": "others' tools",
    r"--tx socket": "it needs other machines: test_scale.py",
    r"check_game": "test_example_package.py",
}
MODEL = {"type": "llm", "name": "Model", "llm_config": {"model": "gpt-5.2"}}
ONLY_SHOWN = {"json", "text", "toml", "console", "csv"}
NEED_A_REPORT = {"output.md", "python.md", "report.md"}


def blocks(page):
    """Each one's language and text, and the eval file that the prose before it names last."""
    text, position = page.read_text(), 0
    for found in BLOCK.finditer(text):
        named = re.findall(r"`(evals/[\w-]+\.yaml)`", text[position : found.start()])
        position = found.end()
        yield found[1], found[2], named[-1] if named else None


class Reader:
    def __init__(self, project, fake):
        self.project, self.fake, self.last_file = project, fake, None

    def save(self, text, name):
        """Put an example where the page means it to go, check it, and play it."""
        example = yaml.safe_load(text)
        if isinstance(example, list):
            fields = {"players": [*example, SIMPLE | {"name": "Rival"}]}
        elif example.keys() & {"players", "player0"}:
            fields = example
            self.last_file = name or "evals/example.yaml"
        elif example.keys() <= FileSchema.model_fields.keys():
            fields = self.read(self.last_file) | example
        elif example.keys() <= ModelSpec.model_fields.keys():
            fields = {"players": [MODEL | example, SIMPLE]}
        else:
            pytest.fail(f"This is neither an eval file, nor keys of one or of a player:\n{text}")
        if "positions" not in fields:
            fields = {"seeds": [1]} | fields
        for template in re.findall(r"\w+\.txt", text):
            self.project.write(f"evals/{template}", "{available_actions}")
        # Later commands on the page use its whole files, with any keys that it adds to them.
        is_part_of_file = isinstance(example, dict) and example.keys() <= fields.keys()
        name = self.last_file if is_part_of_file else "evals/_players.yaml"
        self.project.write(name, yaml.safe_dump(fields))
        self.project.cli("check", name)
        if "gate" not in fields:  # A gate needs the page's own commands, which come next.
            self.play(fields)

    def read(self, name):
        return yaml.safe_load((self.project.root / name).read_text())

    def play(self, fields):
        """Apart from the page's own recordings and reports."""
        path = self.project.write("evals/_trial/example.yaml", yaml.safe_dump(fields))
        for template in self.project.root.glob("evals/*.txt"):
            self.project.write(f"evals/_trial/{template.name}", template.read_text())
        self.shorten(path, seeds=[1])
        self.project.pytest(path, "--gin-cassettes=trial", "--gin-reports=trial-reports")
        assert self.project.games("trial-reports")
        shutil.rmtree(path.parent)

    def run(self, line):
        words = shlex.split(line.replace(" -n 8", ""), comments=True)
        words = words[1:] if "=" in words[0] else words
        for name in [word for word in words if word.startswith("evals/")] or ["evals"]:
            if not (self.project.root / name).exists() and words[1] != "init":
                name = "evals/bots.yaml" if name == "evals" else name
                self.project.write(name, (ROOT / name).read_text())
        for path in self.project.root.glob("evals/[!_]*.yaml"):
            self.shorten(path)
        if words[0] == "gin-eval":
            self.project.cli(*words[1:])
            return
        assert words[0] == "pytest", line
        run = self.project.pytest(*words[1:], expect=None)
        if run.code:  # Two seeds, or four positions, are too few for a gate.
            verdicts = [gate["verdict"] for gate in self.gates(words)]
            assert set(verdicts) == {"inconclusive"}, run.output
            assert f" {len(verdicts)} failed" in run.text

    def gates(self, words):
        name = words[words.index("--gin-run") + 1] if "--gin-run" in words else ""
        return self.project.results(f"reports/{name}")["gates"]

    def shorten(self, path, seeds=(1, 2)):
        fields = yaml.safe_load(path.read_text())
        rules = SHORT_RULES.get(fields.get("game", "gin_rummy"), {})
        if "gate" in fields or path.name in GATED_LATER:
            rules = GATE_RULES
        fields |= {"seeds": list(seeds), "rules": rules}
        if "positions" in fields:
            fields["positions"]["count"] = 4
        for setting, values in fields.get("sweep", {}).items():
            fields["sweep"][setting] = values[-2:] if setting == "temperature" else values[-1:]
        if "players" in fields:
            fields["players"] = fields["players"][:3]
        fields.setdefault("defaults", {}).setdefault("llm_config", {})
        for config in model_configs(fields):
            config["api_base"] = self.fake.url
        path.write_text(yaml.safe_dump(fields))


def model_configs(value):
    if isinstance(value, dict | list):
        if "llm_config" in value:
            yield value["llm_config"]
        for inner in value.values() if isinstance(value, dict) else value:
            yield from model_configs(inner)


def is_run_here(command):
    return not any(re.search(pattern, command) for pattern in NOT_RUN_HERE)


@pytest.mark.parametrize("page", [p for p in PAGES if any(blocks(p))], ids=lambda p: p.name)
def test_following_a_page(page, project, fake, monkeypatch):
    monkeypatch.chdir(project.root)
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n" * 20 + "quit\n"))
    reader = Reader(project, fake)
    if page.name in NEED_A_REPORT:
        reader.run("pytest evals")
    for language, text, name in blocks(page):
        if language == "yaml":
            reader.save(text, name)
        elif language == "python":
            if is_run_here(text):
                exec(text, {})
        elif language == "sh":
            for line in filter(is_run_here, text.replace("\\\n", "").splitlines()):
                reader.run(line)
        else:
            assert language in ONLY_SHOWN, f"A block marked {language} would not be tried."


def test_an_example_that_fits_nowhere_fails(project, fake):
    with pytest.raises(pytest.fail.Exception, match="neither"):
        Reader(project, fake).save("limts: {max_in_flight: 1}", None)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            anchors = [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
            assert anchor in anchors, f"{target}#{anchor}"


def test_the_example_analysis_reads_the_shipped_recordings(project, monkeypatch, capsys):
    games = ROOT / "examples/smollm2/evals/gin_rummy.yaml"
    project.pytest(games, "--gin-offline", f"--gin-reports={project.root}")
    monkeypatch.setattr("sys.argv", ["analysis.py", str(project.root)])
    runpy.run_path(str(ROOT / "examples/analysis.py"))
    printed = capsys.readouterr().out
    assert re.search(r"SmolLM2-360M.* 0 of 4 .*49%", printed)
    assert re.search(r"SmolLM2-360M, in the \w+ phase: \d+ malformed", printed)
