"""Recordings that the first release left inside a project's eval folders.

Run from `evals`, it recorded to `evals/cassettes`. A project may so have paid for games in several
folders, and a run reads only one, so they are copied there. The originals stay, since a script may
name their folder with --gin-cassettes.
"""

from collections.abc import Iterable
from pathlib import Path

from gin_eval.common.files import write_atomically
from gin_eval.common.phrases import counted

CASSETTE_SUFFIX, JOURNAL_SUFFIX = ".json.gz", ".journal"
_SEEN = ".copied"
"""Lists the strays already dealt with, so that one which is pruned or set aside stays away."""


def copy_strays(eval_folders: Iterable[Path], cassettes: Path) -> str | None:
    """Returns what to tell the user, if anything was copied. Nothing is ever overwritten."""
    seen_file = cassettes / _SEEN
    before = set(seen_file.read_text("utf-8").splitlines()) if seen_file.exists() else set()
    seen, copied = set(before), 0
    sources: set[str] = set()
    for source, path in _strays(eval_folders, cassettes):
        name = path.relative_to(source).as_posix()
        if name in seen:
            continue
        seen.add(name)
        target = cassettes / name
        finished = cassettes / (name.removesuffix(JOURNAL_SUFFIX) + CASSETTE_SUFFIX)
        if not target.exists() and not finished.exists():
            write_atomically(target, path.read_bytes(), durable=True)
            sources.add(str(source))
            copied += 1
    if seen != before:
        write_atomically(seen_file, "".join(f"{name}\n" for name in sorted(seen)).encode())
    if not copied:
        return None
    return (
        f"Copied {counted(copied, 'recording')} from {', '.join(sorted(sources))} to {cassettes}, "
        "where this project's recordings are kept."
    )


def _strays(eval_folders: Iterable[Path], cassettes: Path) -> list[tuple[Path, Path]]:
    """Each recording, after the `cassettes` folder that holds it."""
    found = []
    for folder in eval_folders:
        for source in sorted(folder.glob("**/cassettes/")):
            if source.resolve() == cassettes.resolve():
                continue
            for path in sorted(source.glob("[!.]*/*/*/*seed*")):
                if path.name.endswith((CASSETTE_SUFFIX, JOURNAL_SUFFIX)):
                    found.append((source, path))
    return found
