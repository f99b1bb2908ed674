"""A loopback server that imitates OpenAI, Anthropic and Gemini, and plays from the prompt alone.

It serves these paths, after any prefix. In each format it streams when asked to, calls a tool
that it is given, and keeps to a schema.

    /chat/completions               OpenAI, and others such as `deepseek/` and `xai/`
    /responses                      OpenAI's Responses API, as in `openai/responses/NAME`
    /messages                       Anthropic
    /models/NAME:generateContent    Gemini, which also has :streamGenerateContent

Every response has the header `x-gin-eval-fake: 1`, by which results label a player as fake.

Where the rest is documented:

    behaviour.py    each field of `Behaviour`, `Request` and `Answer`
    quirks.py       the odd responses in `QUIRKS`, sent as in `Answer(quirk="invalid_prompt")`
    bill.py         what `FakeProvider.bill` and `FakeProvider.charges` count
    play.py         how it chooses a move
    server.py       `FakeProvider` and `serve`
"""

from gin_eval.fake_provider.behaviour import Answer, Behaviour, Request
from gin_eval.fake_provider.quirks import QUIRKS
from gin_eval.fake_provider.server import FakeProvider, serve

__all__ = ["QUIRKS", "Answer", "Behaviour", "FakeProvider", "Request", "serve"]
