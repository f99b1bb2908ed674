// What a player was sent and what it answered, in a game or at a position.

/**
 * Each attempt, and then the prompts. `systems` has the system prompt that each attempt was sent.
 * `whose` tells this player's folds from those of others on the page.
 */
function exchangeOf({ attempts, prompt }, systems, whose = "") {
  const fold = (title, text) => isShown(text) && folded(title, el("pre", text), whose);
  function attemptOf(attempt, index) {
    const own = attempts.filter((other) => other.player === attempt.player);
    const { reply, failure, message, calls, memory } = attempt;
    const [changed, sent] = calls
      ? ["The system prompt offered to it", "What the agent was given"]
      : ["Its own system prompt", "What it was sent"];
    return el("section.attempt",
      el("h3",
        own.length > 1 ? `Reply ${own.indexOf(attempt) + 1} of ${own.length}` : "Reply",
        attempt.player && [" from ", el("bdi", attempt.player)], " ",
        el(failure ? "span.bad" : "span.good", failure ? `✕ ${failure}` : "✓ legal")),
      usageOf(attempt),
      systems[index] !== systems[0] && fold(changed, systems[index]),
      fold(`${sent} for this reply`, attempt.prompt),
      calls?.map((call, n) => innerCallOf(call, n + 1, fold)),
      calls?.length > 0 && el("h4", "What the agent returned"),
      reply ? el("pre.reply", reply) : el("p.quiet", reply === "" ? "The reply was empty." : "No reply."),
      message && el("p", el("b", "Feedback: "), message),
      isShown(memory) && [el("h4", "Its memory after this reply"), el("pre.memory", memoryText(memory))]);
  }
  // An agent is only offered our prompts. What its models were sent stands under each call.
  const [turn, system] = attempts.every((attempt) => attempt.calls)
    ? ["The turn offered to the agent", "The system prompt offered to the agent"]
    : ["Prompt", "System prompt"];
  return [
    attempts.map(attemptOf),
    attempts.length > 0 && el("div.prompts", fold(turn, prompt), fold(system, systems[0] || null)),
  ];
}

/** One that an agent made on the way to its reply. */
function innerCallOf(call, number, fold) {
  const { model, sent, messages, reply, failure } = call;
  const text = (sent ?? messages).map((message) => `${message.role}:\n${messageText(message)}`).join("\n\n");
  const answered = reply && messageText(reply);
  return el("div.call",
    el("h4", `Call ${number}, to `, el("bdi", model), failure && el("span.bad", ` ✕ ${failure}`)),
    usageOf(call),
    // Logs that 0.1.0 wrote have `messages`, which may lack the first ones.
    !sent && el("p.quiet", "This log may lack some of its messages. Run the evals with --gin-offline to see them all."),
    text ? fold(`The messages of call ${number}`, text) : null,
    answered ? el("pre.said", answered) : el("p.quiet", "No reply."));
}

function messageText({ content, tool_calls: toolCalls }) {
  const tools = (toolCalls ?? []).map((call) =>
    call.function ? `→ ${call.function.name}(${asText(call.function.arguments)})` : asText(call));
  return [content && asText(content), ...tools].filter(Boolean).join("\n");
}

function memoryText(memory) {
  if (typeof memory !== "object") return asText(memory);
  return Object.entries(memory).map(([key, value]) => `${key}: ${asText(value)}`).join("\n") || "(empty)";
}

function asText(value) {
  return typeof value === "string" ? value : JSON.stringify(value);
}

function usageOf({ latency_ms: latency, tokens, cost_usd: cost }) {
  const reasoning = tokens.reasoning ? ` (${tokens.reasoning.toLocaleString("en")} reasoning)` : "";
  const used = `${counted(tokens.input, "token")} in, ${tokens.output.toLocaleString("en")} out${reasoning}`;
  return el("p.quiet", [duration(latency), used, dollars(cost)].join(" · "));
}

function duration(milliseconds) {
  return milliseconds < 1000 ? `${milliseconds} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

function dollars(cost) {
  if (cost === null) return "price unknown";
  return `$${cost >= 1 ? cost.toFixed(2) : cost.toLocaleString("en", { maximumSignificantDigits: 2 })}`;
}
