"""Gives each agent, and each game in a file, its own copy of the project's modules.

Python keeps one module for each name, so two versions of a `helper` would share the first. An
agent's modules therefore get an `__import__` of their own, and `sys.path` plays no part for them.
"""

import builtins
import importlib
import importlib.util
import linecache
import sys
import sysconfig
import uuid
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from threading import RLock
from types import ModuleType
from typing import Any

from gin_eval.common.project import absolute, project_root, relative_path
from gin_eval.common.project_modules import (
    NEVER_THE_PROJECTS,
    Import,
    ProjectModules,
    along_from,
    package_folder,
    read_module,
    submodule,
)


class Importer:
    def __init__(self, project: ProjectModules, landmark: Path) -> None:
        """`landmark` is a file or folder that other versions of the project have too."""
        self._project = project
        self._landmark = relative_path(landmark, project.root)
        self._lock = RLock()
        self._begun: dict[Path, ModuleType] = {}
        self._finished: dict[Path, ModuleType] = {}
        self._paths: dict[str, Path] = {}
        self._checked = set(NEVER_THE_PROJECTS)
        self._builtins = vars(builtins) | {"__import__": self._import}
        self._importlib = ModuleType("importlib")
        vars(self._importlib).update(
            import_module=self.import_module, __getattr__=lambda name: getattr(importlib, name)
        )

    def load(self, path: Path) -> ModuleType:
        """From the text that the identity stands for, even if the file has been edited since."""
        if path in self._finished:
            return self._finished[path]
        with self._lock:
            if path in self._begun:  # A circular import, or another thread was first.
                return self._begun[path]
            module = self._begun[path] = self._new_module(path)
            try:
                if not path.is_dir():
                    self._run(path, module)
            except BaseException:
                del self._begun[path]
                raise
            self._finished[path] = module
            return module

    def import_module(self, name: str, package: str | None = None) -> ModuleType:
        """Stands in for `importlib.import_module`."""
        level = len(name) - len(name.lstrip("."))
        if level and package in self._paths:
            inside = self._paths[package]
            along = self._project.find(Import(name[level:], (), level), inside)
            return self._load_along(along, ["", *filter(None, name[level:].split("."))])[-1]
        name = importlib.util.resolve_name(name, package)
        parts = name.split(".")
        if parts[0] in self._paths:  # It was put together from `__name__` or `__package__`.
            along = along_from(self._paths[parts[0]], parts[1:])
        else:
            along = self._project.find(Import(name))
        if along:
            return self._load_along(along, parts)[-1]
        self._check_outside(parts[0])
        return importlib.import_module(name)

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        importer = self._paths.get((globals or {}).get("__name__", ""))
        along = self._project.find(Import(name, fromlist or (), level), importer)
        parts = name.split(".") if name else []
        if not along:
            if parts and not level:
                self._check_outside(parts[0])
            module = builtins.__import__(name, globals, locals, fromlist or (), level)
            return self._importlib if module is importlib else module
        modules = self._load_along(along, ["", *parts] if level else parts)
        if not fromlist:
            return modules[0]
        package = modules[-1]
        members = getattr(package, "__all__", ()) if "*" in fromlist else fromlist
        for member in members:
            inner = submodule(along[-1], member)
            if inner and not hasattr(package, member):
                self._load_inside(package, member, inner)
        return package

    def _load_along(self, along: list[Path], parts: list[str]) -> list[ModuleType]:
        modules = [self.load(along[0])]
        for index, part in enumerate(parts[1:], 1):
            if index < len(along):
                modules.append(self._load_inside(modules[-1], part, along[index]))
            elif PathFinder.find_spec(part, getattr(modules[-1], "__path__", [])):  # Compiled.
                modules.append(importlib.import_module(f"{modules[-1].__name__}.{part}"))
            else:
                name = ".".join(parts[: index + 1])
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return modules

    def _load_inside(self, package: ModuleType, name: str, path: Path) -> ModuleType:
        module = self.load(path)
        # `from .plan import plan` in a package leaves the function there, and not the module.
        vars(package).setdefault(name, module)
        return module

    def _new_module(self, path: Path) -> ModuleType:
        name, folder = f"gin_eval_agent_{uuid.uuid4().hex}", package_folder(path)
        spec = importlib.util.spec_from_file_location(name, path) or ModuleSpec(name, None)
        spec.submodule_search_locations = [str(folder)] if folder else None
        module = importlib.util.module_from_spec(spec)
        vars(module).update(__builtins__=self._builtins, __package__=name)
        sys.modules[name] = module  # Dataclasses and pickle look their module up there.
        self._paths[name] = path
        return module

    def _run(self, path: Path, module: ModuleType) -> None:
        texts = self._project.texts
        text = texts[path] if path in texts else read_module(path)[0]
        linecache.cache[str(path)] = (len(text), None, text.splitlines(keepends=True), str(path))
        exec(compile(text, str(path), "exec", dont_inherit=True), vars(module))

    def _check_outside(self, name: str) -> None:
        """Refuse a module that Python would take from another version of the project."""
        if name in self._checked:
            return
        try:
            spec = importlib.util.find_spec(name)
        except ValueError:  # It was made in memory.
            return
        for place in _places(spec):
            if not _is_installed(place) and self._is_another_versions(name, place):
                raise ImportError(
                    f"{name} would be imported from {place}, which belongs to another version of "
                    "the agent. Keep it in the agent's folder, the project's root or its src/, "
                    "where each version gets its own."
                )
        if spec:
            self._checked.add(name)

    def _is_another_versions(self, name: str, place: Path) -> bool:
        root = self._project.root
        if place.is_relative_to(root):
            # Two agents have each put a folder of their own at the start of `sys.path`.
            first = _places(PathFinder.find_spec(name))
            return bool(first) and place not in first
        if place.is_relative_to(project_root(Path.cwd())):
            return True
        is_telling = self._landmark != "." and not self._landmark.startswith("..")
        return is_telling and any((folder / self._landmark).exists() for folder in place.parents)


def _places(spec: ModuleSpec | None) -> list[Path]:
    if spec is None:
        return []
    places = [spec.origin] if spec.has_location else spec.submodule_search_locations
    return [absolute(Path(place)) for place in places or () if place]


def _is_installed(place: Path) -> bool:
    if {"site-packages", "dist-packages"} & set(place.parts):
        return True
    return place.is_relative_to(sysconfig.get_path("stdlib"))
