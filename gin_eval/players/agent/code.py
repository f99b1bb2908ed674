"""An agent's function: finding it, importing it, and running it away from the recorder's loop."""

import ast
import asyncio
import importlib
import inspect
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import Any

from gin_eval.common.naming import digest
from gin_eval.common.project import absolute, project_root, relative_path
from gin_eval.common.project_importer import Importer
from gin_eval.common.project_modules import Import, ProjectModules, read_module
from gin_eval.common.settings import SettingError, unknown

_STUCK_SECONDS = 0.2
_NOT_ITS_CODE = (str(Path(__file__).parent), "<frozen importlib", importlib.__file__)


@dataclass
class AgentRun:
    """One call of the function."""

    result: "Future[Any]"
    shared_loop: asyncio.AbstractEventLoop | None = None
    task: "asyncio.Task[Any] | None" = None


class AgentCode:
    def __init__(
        self,
        project: ProjectModules,
        path: Path | None,
        module: str | None,
        function: str,
        folder: Path,
    ) -> None:
        """`path` is None for an installed module, and `module` for one named by its file."""
        self._project = project
        self._path = path
        self._module = module
        self._function_name = function
        self._folder = folder
        self._function: Callable[[Any], Any] | None = None
        self._loading: tuple[Future[None], float] | None = None
        self._loop: asyncio.AbstractEventLoop | None = None
        self._blocks_loops = False

    @property
    def identity(self) -> str:
        modules = []
        for path, text in self._project.texts.items():
            if self._module or path != self._path:
                modules.append([path.name, text])
        suffix = f"+modules-{digest(modules)}" if modules else ""
        return self.identity_without_modules + suffix

    @property
    def identity_without_modules(self) -> str:
        where = self._module
        if self._path and not where:
            where = f"file-{digest(self._project.texts[self._path])}"
        return f"{where}:{self._function_name}"

    @property
    def source_files(self) -> dict[str, str]:
        files = {}
        for path, text in self._project.texts.items():
            files[relative_path(path, self._project.root)] = text
        return files

    @property
    def is_loaded(self) -> bool:
        return self._function is not None

    @property
    def is_async(self) -> bool:
        return inspect.iscoroutinefunction(self._function)

    def load(self) -> "tuple[Future[None], float]":
        """Import it, once. Also gives the time at which that began."""
        if self._loading is None:
            self._loading = _in_a_thread(self._import), time.monotonic()
        return self._loading

    def start(self, turn: Any) -> AgentRun:
        """Call it. It runs on other threads, so that an agent which hangs cannot stall a run."""
        function = self._function
        assert function is not None
        if not self.is_async or self._blocks_loops:
            return AgentRun(_in_a_thread(lambda: _to_its_end(function(turn))))
        # One loop for all its games, since a client that it keeps belongs to one loop.
        if self._loop is None:
            self._loop = asyncio.new_event_loop()
            Thread(target=self._loop.run_forever, name="gin-eval-agent", daemon=True).start()
        run = AgentRun(Future(), self._loop)
        run.result = asyncio.run_coroutine_threadsafe(_on_the_loop(function, turn, run), self._loop)
        return run

    async def abandon(self, run: AgentRun) -> bool:
        """Stop waiting for it. True if it was held up by another game that blocked their loop."""
        run.result.cancel()
        if run.shared_loop is None:
            return False
        ping = asyncio.run_coroutine_threadsafe(asyncio.sleep(0), run.shared_loop)
        answered, _ = await asyncio.wait([asyncio.wrap_future(ping)], timeout=_STUCK_SECONDS)
        if answered:
            return False
        self._blocks_loops = True  # From now on, each call of it gets a loop of its own.
        return run.task is None or asyncio.current_task(run.shared_loop) is not run.task

    def _import(self) -> None:
        importer = Importer(self._project, self._path or self._folder)
        if self._module:
            module = importer.import_module(self._module)
        else:
            assert self._path is not None
            module = importer.load(self._path)
        self._function = getattr(module, self._function_name)


def find_code(written: str, folder: Path) -> AgentCode:
    """Reads and checks the files, but runs nothing. Raises SettingError."""
    where, _, function = written.strip().rpartition(":")
    if not where or not function.isidentifier():
        raise SettingError("write file.py:function, or package.module:function", "agent")
    root = project_root(folder)
    if where.lower().endswith(".py"):
        path = folder / where.replace("\\", "/")
        _check_function(path, function)
        path = absolute(path)
        project = ProjectModules(root, path.parent)
        project.add(path)
        return AgentCode(project, path, None, function, absolute(folder))
    if not all(part.isidentifier() for part in where.split(".")):
        raise SettingError(f"{where!r} is neither a .py file nor a module's name", "agent")
    project = ProjectModules(root, absolute(folder))
    along = project.find(Import(where))
    if not along:
        return AgentCode(project, None, where, function, absolute(folder))
    if len(along) <= where.count(".") or along[-1].is_dir():
        raise SettingError(f"the project has no module {where}, only {along[-1]}", "agent")
    _check_function(along[-1], function)
    for path in along:
        project.add(path)
    return AgentCode(project, along[-1], where, function, absolute(folder))


def _check_function(path: Path, function: str) -> None:
    tree = read_module(path)[1]
    names = _names_defined(tree)
    if function not in names and names.isdisjoint(("*", "__getattr__")):
        functions = [
            n.name for n in tree.body if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef)
        ]
        raise SettingError(f"{path}: {unknown('function', function, functions)}", "agent")


def own_traceback(error: BaseException) -> str:
    """Without the frames through which the agent was imported or called."""
    report = traceback.TracebackException.from_exception(error)
    frames = report.stack
    ours = [i for i, frame in enumerate(frames) if frame.filename == __file__]
    del frames[: ours[-1] + 1 if ours else 0]
    frames[:] = [frame for frame in frames if not frame.filename.startswith(_NOT_ITS_CODE)]
    return "".join(report.format())


def _names_defined(tree: ast.Module) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names


def _in_a_thread(work: Callable[[], Any]) -> "Future[Any]":
    """A daemon and not a pool's thread, since Python waits for those at its exit."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    Thread(target=run, name="gin-eval-agent", daemon=True).start()
    return future


def _to_its_end(answer: Any) -> Any:
    """A decorator can hide that a function is an `async def`."""
    return asyncio.run(_awaited(answer)) if inspect.isawaitable(answer) else answer


async def _on_the_loop(function: Callable[[Any], Any], turn: Any, run: AgentRun) -> Any:
    run.task = asyncio.current_task()
    return await _awaited(function(turn))


async def _awaited(answer: Any) -> Any:
    try:
        return await answer
    except (SystemExit, KeyboardInterrupt) as exit:  # It would end the loop that games share.
        raise RuntimeError(f"The agent raised {type(exit).__name__}.") from exit
