"""An agent's function: finding it, importing it, and running it away from the recorder's loop."""

import ast
import asyncio
import importlib
import inspect
import linecache
import sys
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from types import ModuleType
from typing import Any

from gin_eval.common.naming import digest
from gin_eval.common.settings import SettingError, unknown

MAX_FILE_BYTES = 2_000_000
_STUCK_SECONDS = 0.2
_NOT_ITS_CODE = (str(Path(__file__).parent), "<frozen importlib", importlib.__file__)


@dataclass
class AgentRun:
    """One call of the function."""

    result: "Future[Any]"
    shared_loop: asyncio.AbstractEventLoop | None = None
    task: "asyncio.Task[Any] | None" = None


class AgentCode:
    def __init__(self, module: str, function: str, folder: Path, text: str | None = None) -> None:
        """With `text`, `module` is the path of the file that it came from."""
        self.text = text
        self._module = module
        self._function_name = function
        self._folder = folder.absolute()
        self._function: Callable[[Any], Any] | None = None
        self._loading: tuple[Future[None], float] | None = None
        self._loop: asyncio.AbstractEventLoop | None = None
        self._blocks_loops = False

    @property
    def identity(self) -> str:
        where = self._module if self.text is None else f"file-{digest(self.text)}"
        return f"{where}:{self._function_name}"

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
        # It may import its neighbours, and the project's own packages without installing them.
        for folder in (str(self._folder), str(Path.cwd())):
            if folder not in sys.path:
                sys.path.append(folder)
        module = self._run_file() if self.text else importlib.import_module(self._module)
        self._function = getattr(module, self._function_name)

    def _run_file(self) -> ModuleType:
        """From the text that its identity stands for, even if the file has been edited since."""
        path, text = self._module, self.text or ""
        module = ModuleType(f"gin_eval_agent_{digest([path, text])}")
        module.__file__ = path
        sys.modules[module.__name__] = module  # Dataclasses look their module up there.
        linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)
        exec(compile(text, path, "exec", dont_inherit=True), vars(module))
        return module


def find_code(written: str, folder: Path) -> AgentCode:
    """Reads and checks a file, but runs nothing. Raises SettingError."""
    where, _, function = written.strip().rpartition(":")
    if not where or not function.isidentifier():
        raise SettingError("write file.py:function, or package.module:function", "agent")
    if not where.lower().endswith(".py"):
        if not all(part.isidentifier() for part in where.split(".")):
            raise SettingError(f"{where!r} is neither a .py file nor a module's name", "agent")
        return AgentCode(where, function, folder)
    path = folder / where.replace("\\", "/")
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise SettingError(f"{path} is over the limit of {MAX_FILE_BYTES:,} bytes", "agent")
        # This reads every kind of line ending alike, so a checkout on Windows is the same player.
        text = path.read_text(encoding="utf-8-sig")
        tree = ast.parse(text)
    except OSError as error:
        advice = "Paths start from the eval file's folder"
        raise SettingError(f"cannot read {path}: {error.strerror}. {advice}", "agent") from None
    except UnicodeError:
        raise SettingError(f"cannot read {path}: save it as UTF-8", "agent") from None
    except SyntaxError as error:
        message = f"{path} has a syntax error on line {error.lineno}: {error.msg}"
        raise SettingError(message, "agent") from None
    names = _names_defined(tree)
    if function not in names and "*" not in names:
        functions = [
            n.name for n in tree.body if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef)
        ]
        raise SettingError(f"{path}: {unknown('function', function, functions)}", "agent")
    return AgentCode(str(path.absolute()), function, path.parent, text)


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
