"""A copy of the project as a git revision holds it. The user's checkout is only read."""

import atexit
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

from gin_eval.common.errors import UnfitGateError
from gin_eval.common.files import read_saved_text

# Larger files are data, and so are recordings. No template or module is that large.
_LARGEST_FILE = 2_000_000
_RECORDINGS = (".json.gz", ".journal")
_PLAIN_NAME = re.compile(r"[\w./-]+")
_LINK_MODE = "120000"


class NothingToCompareError(Exception):
    """There is no earlier state yet, so a gate against one is skipped."""


class Revision:
    """A commit of the repository that holds some file."""

    def __init__(self, file: Path, ref: str) -> None:
        """Raises NothingToCompareError, or UnfitGateError if the revision cannot be found."""
        self._file = file.resolve()
        self._ref = ref
        if not any((folder / ".git").exists() for folder in self._file.parents):
            raise NothingToCompareError("the project is not in a git repository")
        self.root = Path(_git(self._file.parent, "rev-parse", "--show-toplevel").strip()).resolve()
        # A clone has only the branch that it checked out under a plain name.
        commit = self._commit_of(ref) or self._commit_of(f"origin/{ref}")
        if commit is None and not _git(self.root, "rev-list", "--all", "--max-count=1"):
            raise NothingToCompareError("the repository has no commit yet")
        if commit is None:
            raise UnfitGateError(self._how_to_fetch())
        self.commit = commit

    def file(self) -> Path:
        """The file as it was, among all the other files of that commit."""
        name = self._file.relative_to(self.root).as_posix()
        tree = _exported(self.root, self.commit)
        if not os.path.lexists(tree / name):
            name = self._earlier_name(name)
        return tree / name

    def edited_files(self) -> list[PurePosixPath]:
        """Those of the commit that differ in the work tree."""
        names = _git(self.root, "diff", "--name-only", "--no-renames", "-z", self.commit, "--")
        return [PurePosixPath(name) for name in names.split("\0") if name]

    def _commit_of(self, name: str) -> str | None:
        words = "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"
        try:
            return _git(self.root, *words).strip()
        except UnfitGateError:
            return None

    def _earlier_name(self, name: str) -> str:
        """Or renaming an eval file would take a change past its gate."""
        listing = "diff", "--name-status", "--find-renames", "--diff-filter=R", "-z"
        words = _git(self.root, *listing, self.commit, "--").split("\0")
        for old, new in zip(words[1::3], words[2::3], strict=False):
            if new == name:
                return old
        # git misses a move that is not yet staged, or that came with many edits.
        tree, gone = _exported(self.root, self.commit), []
        for path in self.edited_files():
            is_gone = path.suffix.lower() in (".yaml", ".yml") and not (self.root / path).exists()
            if is_gone and (tree / path).is_file() and _has_a_gate(tree / path):
                gone.append(str(path))
        if len(gone) > 1:
            raise UnfitGateError(
                f"{name} is new since {self._ref}, and may be any of {', '.join(gone)}, which are "
                "gone. Move one file at a time, with `git mv`."
            )
        if gone:
            return gone[0]
        raise NothingToCompareError(f"{name} is new since {self._ref}")

    def _how_to_fetch(self) -> str:
        branch = self._ref.removeprefix("origin/")
        fetch = f"git fetch origin {branch}:refs/remotes/origin/{branch}"
        if not _PLAIN_NAME.fullmatch(branch):
            fetch = "git fetch --unshallow"  # A place in the history, such as HEAD~1.
        return (
            f"This clone has no revision {self._ref}. Check the name, or fetch it with `{fetch}`. "
            "In GitHub Actions, give actions/checkout `fetch-depth: 0`."
        )


def _has_a_gate(file: Path) -> bool:
    with suppress(ValueError):
        return "baseline_ref" in read_saved_text(file)
    return False


def default_branch(folder: Path) -> str:
    """That of the repository which holds the folder, or else `main`."""
    with suppress(UnfitGateError):
        name = _git(folder, "symbolic-ref", "--short", "refs/remotes/origin/HEAD").strip()
        if _PLAIN_NAME.fullmatch(name):
            return name.removeprefix("origin/")
    with suppress(UnfitGateError):
        branches = _git(folder, "branch", "--format=%(refname:short)").split()
        branches += _git(folder, "branch", "--show-current").split()
        if "master" in branches and "main" not in branches:
            return "master"
    return "main"


@cache
def _exported(root: Path, commit: str) -> Path:
    """Straight from git's objects, so that no filter or hook runs and no attribute hides a file."""
    tree = Path(tempfile.mkdtemp(prefix="gin-eval-")).resolve()
    atexit.register(shutil.rmtree, tree, ignore_errors=True)
    (tree / ".git").mkdir()  # It ends the search for a project's root, as the real one does.
    entries = []
    for entry in _git(root, "ls-tree", "-r", "-l", "-z", commit).split("\0")[:-1]:
        facts, name = entry.split("\t", 1)
        mode, kind, blob, size = facts.split()
        is_wanted = kind == "blob" and int(size) <= _LARGEST_FILE and not name.endswith(_RECORDINGS)
        if is_wanted and ".." not in PurePosixPath(name).parts:
            entries.append((mode, blob, int(size), tree / name))
    blobs = "".join(f"{blob}\n" for _, blob, _, _ in entries)
    contents = _run(root, ["cat-file", "--batch"], blobs.encode())
    links, end = [], 0
    for mode, _, length, path in entries:
        start = contents.index(b"\n", end) + 1  # Each has a line before it and a line break after.
        content, end = contents[start : start + length], start + length + 1
        path.parent.mkdir(parents=True, exist_ok=True)
        if mode == _LINK_MODE:
            links.append((path, os.fsdecode(content)))
        else:
            path.write_bytes(content)
    for path, target in links:  # Last, so that nothing is written through one.
        path.symlink_to(target)
    return tree


def _git(folder: Path, *words: str) -> str:
    return os.fsdecode(_run(folder, list(words)))


def _run(folder: Path, words: list[str], given: bytes = b"") -> bytes:
    command = ["git", "--no-optional-locks", *words]
    try:
        done = subprocess.run(command, cwd=folder, input=given, capture_output=True, check=False)
    except OSError as error:
        raise UnfitGateError(f"`baseline_ref` needs git, which could not be run: {error}") from None
    if done.returncode:
        raise UnfitGateError(f"git could not read the baseline: {os.fsdecode(done.stderr).strip()}")
    return done.stdout
