"""Which eval files a command asks for. Evals spend money, so none is found by accident.

The rules are in `gin_eval.evalfile.discovery`. Every pytest run loads this module, so that one is
imported only once a path could be an eval's.
"""

import os
import sys
from pathlib import Path

import pytest


def project_root(config: pytest.Config) -> Path:
    """Its `cassettes` folder is given any recordings that the first release put elsewhere."""
    from gin_eval.migrations.strays import copy_strays

    root = _root(config)
    if not config.getoption("gin_cassettes"):
        notice = copy_strays(_eval_folders(config, root), root / "cassettes")
        if notice:
            print(notice, file=sys.stderr)
    return root


def named_paths(config: pytest.Config) -> list[Path]:
    """The eval folders and files that the command line or `testpaths` names."""
    paths = _possible_evals(config)
    if not paths:
        return []
    from gin_eval.evalfile.discovery import is_eval_file

    folders = _eval_folders(config, _root(config))
    named = []
    for path in paths:
        if is_eval_file(path) or (path.is_dir() and any(map(path.is_relative_to, folders))):
            named.append(path)
    return named


def eval_files(config: pytest.Config, named: list[Path]) -> list[Path]:
    if not named:
        return []
    from gin_eval.evalfile import discovery

    def is_ignored(path: Path) -> bool:
        return bool(config.hook.pytest_ignore_collect(collection_path=path, config=config))

    for warning in discovery.misnamed_files(named):
        print(warning, file=sys.stderr)
    return discovery.eval_files(named, is_ignored)


def absolute(path: Path) -> Path:
    """As pytest spells it: without `..`, and with symbolic links left in."""
    return Path(os.path.normpath(path.absolute()))


def _possible_evals(config: pytest.Config) -> list[Path]:
    if config.args_source == pytest.Config.ArgsSource.INVOCATION_DIR:
        return []
    names = {folder.name for folder in _eval_folders(config, config.rootpath)}
    paths = []
    for arg in config.args:
        path = absolute(config.invocation_params.dir / arg.split("::")[0])
        if path.suffix.lower() in (".yaml", ".yml") or (path.is_dir() and names & {*path.parts}):
            paths.append(path)
    return list(dict.fromkeys(paths))


def _eval_folders(config: pytest.Config, root: Path) -> list[Path]:
    return [absolute(root / folder) for folder in config.getini("gin_eval_paths")]


def _root(config: pytest.Config) -> Path:
    if config.inipath or config.getoption("rootdir"):
        return config.rootpath
    from gin_eval.evalfile import discovery

    # With no ini file pytest takes `--gin-cassettes DIR` for a path to test, and moves up to it.
    moved = {"--gin-cassettes", "--gin-reports"} & {*config.invocation_params.args}
    start = config.invocation_params.dir if moved else config.rootpath
    return discovery.project_root(start, _possible_evals(config))
