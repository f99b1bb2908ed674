"""The undocumented parts of other libraries that we rest on. Each failure names what to mend."""

import importlib.util
import inspect
import subprocess
import sys

from gin_eval.providers import client, library
from tests.providers.calls import MESSAGES, each_model, served_by

IN_LIBRARY = "LiteLLM has changed: mend gin_eval/providers/library.py"


def test_litellm_has_the_parts_that_we_use():
    litellm = library.litellm()
    from litellm.litellm_core_utils.logging_worker import GLOBAL_LOGGING_WORKER

    assert "discard_pending" in inspect.signature(GLOBAL_LOGGING_WORKER.stop).parameters, IN_LIBRARY
    assert hasattr(litellm.in_memory_llm_clients_cache, "flush_cache"), IN_LIBRARY
    assert hasattr(litellm.ModelResponse(), "hidden_params"), IN_LIBRARY
    for name in library.LATE_IMPORTS:
        assert importlib.util.find_spec(name), IN_LIBRARY


@each_model
def test_a_call_takes_our_tokenizer_and_does_not_load_it(run, fake, model, monkeypatch):
    litellm, used = library.litellm(), []
    late = litellm.main.encoding
    assert litellm.main._get_encoding() is late, IN_LIBRARY
    real = type(late).__getattr__
    monkeypatch.setattr(type(late), "__getattr__", lambda *a: (real(*a), used.append(a[1]))[0])
    assert run(client.complete(served_by(fake, model), MESSAGES, None)).text
    assert not used, IN_LIBRARY


def test_the_import_is_quiet_whatever_becomes_of_the_filters():
    program = """
import warnings
from gin_eval.providers import client
warnings.simplefilter("error", UserWarning)
warnings.filterwarnings = warnings.simplefilter = lambda *args, **keywords: None
client.load()
warnings.warn("The user's own", FutureWarning)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "<string>:7: FutureWarning: The user's own\n")


def test_the_tokenizer_works_once_it_is_needed():
    tokenizer = library.litellm().main.encoding
    assert tokenizer.decode(tokenizer.encode("Knock")) == "Knock", IN_LIBRARY


def test_vcrpy_has_the_parts_that_we_use():
    from vcr.cassette import Cassette
    from vcr.patch import CassettePatcherBuilder

    mend = "vcrpy has changed: mend gin_eval/cassettes/traffic.py"
    for name in ("can_play_response_for", "filter_request", "append"):
        assert name in vars(Cassette), mend
    assert "skip_patchers" in inspect.signature(Cassette).parameters, mend
    assert hasattr(CassettePatcherBuilder, "build"), mend


def test_aiohttp_has_the_parts_that_we_wrap():
    import aiohttp

    mend = "aiohttp has changed: mend gin_eval/providers/wire.py"
    assert list(inspect.signature(aiohttp.ClientResponse.start).parameters)[1:] == ["connection"], (
        mend
    )
    assert list(inspect.signature(aiohttp.StreamReader.readany).parameters) == ["self"], mend
