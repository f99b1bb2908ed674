"""A loopback server that imitates OpenAI, Anthropic and Gemini, and plays from the prompt alone."""

from gin_eval.fake_provider.behaviour import Answer, Behaviour, Request
from gin_eval.fake_provider.quirks import QUIRKS
from gin_eval.fake_provider.server import FakeProvider, serve

__all__ = ["QUIRKS", "Answer", "Behaviour", "FakeProvider", "Request", "serve"]
