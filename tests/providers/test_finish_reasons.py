"""Only the finish reasons on a list are the model's own."""

import pytest

from gin_eval.fake_provider import Answer
from gin_eval.providers import billing, client
from gin_eval.providers.faults import ProviderError
from tests.providers.calls import ACTIONS, MESSAGES, served_by
from tests.providers.test_meaning import PRICE, chat, claude

RESPONSES, CLAUDE, GEMINI = "openai/responses/gpt-5.2", "claude-opus-4-6", "gemini/g"


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def ask(run, fake, request):
    """Gives the reply or the fault, which must have been billed once."""

    async def metered(config):
        with billing.meter() as bills:
            try:
                outcome = await client.complete(config, MESSAGES, PRICE)
            except ProviderError as fault:
                outcome = fault
        assert len(bills) == 1 and bills[0].usd > 0
        return outcome

    def ask(model, answer):
        fake.script = lambda _: answer
        return run(metered(served_by(fake, model, stream=request.param)))

    return ask


@pytest.mark.parametrize(
    ("model", "reason", "kind"),
    [
        (CLAUDE, "refusal", "blocked_reply"),
        (CLAUDE, "pause_turn", "server"),
        ("deepseek/d", "aborted", "server"),
        ("deepseek/d", "insufficient_system_resource", "server"),
        ("openai/m", "content_filter", "blocked_reply"),
        ("openai/m", "never_seen", "server"),
        (RESPONSES, "content_filter", "blocked_reply"),
        (GEMINI, "SAFETY", "blocked_reply"),
        (GEMINI, "RECITATION", "blocked_reply"),
        (GEMINI, "OTHER", "server"),
    ],
)
def test_a_reply_that_the_provider_ended_is_its_fault_but_keeps_its_text(ask, model, reason, kind):
    fault = ask(model, Answer("", reason))
    assert (fault.kind, fault.permanent) == (kind, False)
    assert reason in fault.message and fault.advice

    reply = ask(model, Answer(ACTIONS[0], reason))
    assert (reply.text, reply.finish_reason) == (ACTIONS[0], "content_filter")
    assert reply.fault_if_unplayable.kind == kind


@pytest.mark.parametrize("model", ["openai/m", RESPONSES, CLAUDE, GEMINI])
@pytest.mark.parametrize("reason", ["stop", "length"])
def test_a_reply_that_the_model_ended_is_its_own(ask, model, reason):
    reply = ask(model, Answer("Hmm.", reason))
    assert (reply.finish_reason, reply.fault_if_unplayable) == (reason, None)


def test_the_models_own_refusal_is_no_fault(ask):
    reply = ask("openai/m", Answer("I will not play.", "declined"))
    assert (reply.finish_reason, reply.fault_if_unplayable) == ("content_filter", None)


def test_a_gateway_cannot_pass_its_hosts_fault_off_as_a_stop(ask):
    body = chat("half", "stop", choice={"native_finish_reason": "aborted"})
    assert ask("openrouter/a/m", Answer(body=body)).fault_if_unplayable.kind == "server"


def test_a_classifiers_block_names_its_category(ask):
    block = {"content": [], "stop_reason": "refusal", "stop_details": {"category": "cyber"}}
    assert "category: cyber" in ask(CLAUDE, Answer(body=claude() | block)).message


def test_output_that_is_blocked_with_an_error_is_the_providers_fault(run, fake):
    fake.script = lambda _: Answer("Output blocked by content filtering policy", status=400)
    with pytest.raises(ProviderError) as caught:
        run(client.complete(served_by(fake, CLAUDE), MESSAGES, None))
    assert (caught.value.kind, caught.value.permanent) == ("blocked_reply", False)
