"""A reader who follows a page of the manual from the top, in a project of its own.

A command in a `console` block of the README or the guide runs as written, and must print what the
page shows. For any other command, games are cut to a few moves. Every model is the fake provider,
and `-n 8` is dropped.
"""

import re
import shlex
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

from gin_eval.evalfile.schema import FileSchema
from gin_eval.players.model import ModelSpec
from tests.project import SIMPLE

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
FIGURE = re.compile(r"[-+]?\d[\d,]*(\.\d+)?")
OUR_SECTION = re.compile(r"^=+ gin-eval =+\n(.*?)^=+ ", re.M | re.S)
PROVIDERS = ["OPENAI", "ANTHROPIC", "GEMINI", "DEEPSEEK", "XAI", "OPENROUTER"]
# The other three games are short as they are.
SHORT_RULES = {"gin_rummy": {"max_hands": 1, "max_turns": 2}, "rps": {"max_rounds": 2}}
# A gate refuses rules under which it cannot fail, and an earlier run must have had the same ones.
GATE_RULES = {"gin_rummy": {"max_hands": 1}}
NOT_RUN_HERE = {
    r"^make |^pip install '?/path": "CI is `make test`, and `make install-check` installs",
    r"examples/negotiation": "test_example_package.py",
    r"gin-eval fake-provider": "it serves for ever: test_fake_provider.py",
    r"hf download|convert_hf_to_gguf|llama-server|import load_dataset": "others' tools",
    r"--tx socket": "it needs other machines: test_scale.py",
    r"check_game": "test_example_package.py",
}
MODEL = {"type": "llm", "name": "Model", "llm_config": {"model": "gpt-5.2"}}


def blocks(page):
    """Each one's language and text, and the file in evals/ that the prose before it names last."""
    text, position = page.read_text(), 0
    for found in BLOCK.finditer(text):
        named = re.findall(r"`(evals/[\w-]+\.(?:yaml|py))`", text[position : found.start()])
        position = found.end()
        yield found[1], found[2], named[-1] if named else None


def is_run_here(command):
    return not any(re.search(pattern, command) for pattern in NOT_RUN_HERE)


def is_shown_truly(shown, printed):
    """A line of three dots stands for any text, and the fake provider's figures for any figures."""
    is_fake = "(fake)" in printed
    if is_fake:
        shown, printed = FIGURE.sub("#", shown), FIGURE.sub("#", printed)
    parts = re.split(r"^\.\.\.\n", shown, flags=re.M)
    # Other figures would move the columns, and a page must wrap an estimate's long lines.
    if is_fake or "still to be" in printed:
        parts, printed = [" ".join(part.split()) for part in parts], " ".join(printed.split())
    return re.fullmatch(".*".join(map(re.escape, parts)), printed, re.S) is not None


class Reader:
    def __init__(self, project, fake, monkeypatch):
        self.project, self.fake, self.last_file = project, fake, None
        monkeypatch.chdir(project.root)
        monkeypatch.setenv("COLUMNS", "100")
        for provider in PROVIDERS:
            monkeypatch.setenv(f"{provider}_API_BASE", fake.url)
            monkeypatch.setenv(f"{provider}_API_KEY", "a-key-for-the-fake-provider")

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
        path = self.project.write("evals/trial.yaml", yaml.safe_dump(fields))
        self.shorten(path, seeds=[1])
        self.project.pytest(path, "--gin-cassettes=trial", "--gin-reports=trial-reports")
        results = self.project.results("trial-reports")
        assert results["leaderboards"] or results["positions"]
        path.unlink()

    def check_console(self, text):
        before, *commands = re.split(r"^\$ ", text, flags=re.M)
        assert not before, f"No command prints this:\n{before}"
        for command in commands:
            line, _, shown = command.partition("\n")
            printed = self.run_as_written(line, expect=int("Gate FAIL" in shown))
            assert is_shown_truly(shown, printed), f"`{line}` prints:\n{printed}"

    def run_as_written(self, line, expect):
        """What it prints, without pytest's own lines."""
        program, *words = words_of(line)
        if program == "cd":  # Into a project that is part of the checkout.
            shutil.copytree(ROOT / words[0], self.project.root, dirs_exist_ok=True)
            return ""
        if program == "gin-eval":
            return self.project.cli(*words, expect=expect).output
        assert program == "pytest", line
        return OUR_SECTION.search(self.project.pytest(*words, expect=expect).output)[1]

    def run(self, line):
        program, *words = words_of(line)
        if program == "git":
            self.git(*words)
        elif program == "gin-eval" and words[0] == "run":
            self.project.cli(*self.short_run(words))
        else:
            if words[0] != "init":
                self.fetch_shipped_evals(words)
            with self.short_files():
                if program == "gin-eval":
                    self.project.cli(*words)
                else:
                    assert program == "pytest", line
                    self.pytest(words)

    def pytest(self, words):
        run = self.project.pytest(*words, expect=None)
        if run.code:  # Two seeds, or four positions, are too few for a gate.
            name = words[words.index("--gin-run") + 1] if "--gin-run" in words else ""
            gates = self.project.results(f"reports/{name}")["gates"]
            assert {gate["verdict"] for gate in gates} == {"inconclusive"}, run.output
            assert f" {len(gates)} failed" in run.text

    def git(self, *words):
        git = ["git", "-c", "user.name=Reader", "-c", "user.email=reader@example.com"]
        if not (self.project.root / ".git").exists():
            subprocess.run([*git, "init", "-b", "main"], cwd=self.project.root, check=True)
        subprocess.run([*git, *words], cwd=self.project.root, check=True)

    def short_run(self, words):
        """Of an option that is given twice, the last counts."""
        if "--api-base" in words:
            words = [*words, "--api-base", self.fake.url]
        if "--games" in words:
            words = [*words, "--games", "1"]
        if "--positions" in words or "--games" not in words:
            words = [*words, "--positions", "4"]
        return words

    def fetch_shipped_evals(self, words):
        """A command that names files which the page did not write means those of the checkout."""
        for name in [word for word in words if word.startswith("evals/")] or ["evals"]:
            if (self.project.root / name).exists():
                continue
            shipped = ROOT / ("evals/bots/gin_rummy.yaml" if name == "evals" else name)
            for file in shipped.glob("*.yaml") if shipped.is_dir() else [shipped]:
                self.project.write(file.relative_to(ROOT), file.read_text())

    @contextmanager
    def short_files(self):
        texts = {path: path.read_text() for path in self.project.root.glob("evals/**/[!_]*.yaml")}
        for path in texts:
            self.shorten(path)
        yield
        for path, text in texts.items():
            path.write_text(text)

    def shorten(self, path, seeds=(1, 2)):
        fields = yaml.safe_load(path.read_text())
        rules = GATE_RULES if "gate" in fields else SHORT_RULES
        fields["rules"] = rules.get(fields.get("game", "gin_rummy"), fields.get("rules", {}))
        if "seeds" in fields or "positions" not in fields:
            fields["seeds"] = list(seeds)
        if "positions" in fields:
            fields["positions"]["count"] = 4
        for setting, values in fields.get("sweep", {}).items():
            fields["sweep"][setting] = values[-2:] if setting == "temperature" else values[-1:]
        if "players" in fields and "anchor" not in fields:
            fields["players"] = fields["players"][:3]
        fields.setdefault("defaults", {}).setdefault("llm_config", {})
        for config in model_configs(fields):
            config["api_base"] = self.fake.url
        path.write_text(yaml.safe_dump(fields))


def words_of(line):
    words = shlex.split(line.replace(" -n 8", ""), comments=True)
    return words[1:] if "=" in words[0] else words


def model_configs(value):
    if isinstance(value, dict | list):
        if "llm_config" in value:
            yield value["llm_config"]
        for inner in value.values() if isinstance(value, dict) else value:
            yield from model_configs(inner)
