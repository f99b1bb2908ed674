"""The manual's commands, output, eval files, links and length."""

import io
import re
import runpy

import pytest

from gin_eval.results.gate import GateSettings
from tests.manual import BLOCK, ROOT, Reader, blocks, is_run_here, is_shown_truly

README = ROOT / "README.md"
GUIDE = sorted(ROOT.glob("docs/*.md"))
REFERENCE = sorted(ROOT.glob("docs/reference/*.md"))
PAGES = [README, *GUIDE, *REFERENCE]
ONLY_SHOWN = {"json", "text", "toml", "console", "csv"}
"""The reference may have such blocks. The README and the guide show nothing that is not tried."""
NEED_A_REPORT = {"output.md", "python.md", "report.md"}


@pytest.fixture
def reader(project, fake, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n" * 20 + "quit\n"))
    return Reader(project, fake, monkeypatch)


@pytest.mark.parametrize("page", [p for p in PAGES if any(blocks(p))], ids=lambda p: p.name)
def test_following_a_page(page, reader):
    if page.name in NEED_A_REPORT:
        reader.run("pytest evals")
    for language, text, name in blocks(page):
        if language == "yaml":
            reader.save(text, name)
        elif language == "python" and name and name.endswith(".py"):
            reader.project.write(name, text)
        elif language == "python":
            if is_run_here(text):
                exec(text, {})
        elif language == "sh":
            for line in filter(is_run_here, text.replace("\\\n", "").splitlines()):
                reader.run(line)
        elif language == "console" and page not in REFERENCE:
            reader.check_console(text)
        else:
            is_allowed = page in REFERENCE and language in ONLY_SHOWN
            assert is_allowed, f"A block marked {language!r} would not be tried."


@pytest.mark.parametrize("page", [README, *GUIDE], ids=lambda page: page.name)
def test_no_indented_block_escapes_the_reader(page):
    assert re.findall(r"^(?: {4}| +```).*", BLOCK.sub("", page.read_text()), re.M) == []


def test_an_example_that_fits_nowhere_fails(reader):
    with pytest.raises(pytest.fail.Exception, match="neither"):
        reader.save("limts: {max_in_flight: 1}", None)


@pytest.mark.parametrize(
    ("shown", "printed", "is_true"),
    [
        ("Simple  0.72\n", "Simple  0.73\n", False),
        ("Simple  0.72\n", "Simple 0.72\n", False),
        ("Simple  0.72\n", "Simple  0.72\nWarning\n", False),
        ("", "Wrote a file\n", False),
        ("...\nSimple  0.72\n...\n", "Title\nSimple  0.72\nReport\n", True),
        ("...\nSimple  0.72\n...\n", "Title\nSimple  0.73\nReport\n", False),
        ("GPT (fake)   0.72\n", "GPT (fake)  10.5\n", True),
        ("GPT (fake) won 3\n", "GPT (fake) lost 3\n", False),
    ],
)
def test_how_shown_output_is_compared(shown, printed, is_true):
    assert is_shown_truly(shown, printed) == is_true


def words_in(pages):
    return sum(len(page.read_text().split()) for page in pages)


def test_the_guide_stays_short():
    assert words_in(GUIDE) < 8_500


def test_the_manual_stays_short():
    assert words_in([*GUIDE, *REFERENCE]) < 28_000


def test_the_manual_names_every_key_of_a_gate():
    page = (ROOT / "docs/reference/running.md").read_text()
    assert [key for key in GateSettings.model_fields if f"`{key}`" not in page] == []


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
