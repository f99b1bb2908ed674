# Five hosted models in a round robin: 500 games and about 144,000 paid calls.
# It is played only when it is named: pytest evals/frontier.yaml -n 8
# Names and prices are from LiteLLM's table, and none has been tried against its provider.
# Reasoning can cost many times a first estimate: docs/benchmarking.md says how to measure it.
opt_in: true
budget_usd: 1500
defaults:
  # Some of these models reason only when asked, and `high` is the level that all five have.
  llm_config: {temperature: 1.0, reasoning_effort: high, max_tokens: 32768, stream: true}
  harness_config:   # 20 minutes a call, so that long thinking loses no game
    turn_timeout_ms: 1200000
    retry_timeout_ms: 1200000
    total_turn_timeout_ms: 2400000
  limits: {outage_seconds: 900}
players:
  - type: llm
    name: Claude Opus 4.6
    id: opus
    llm_config: {model: claude-opus-4-6}
    price: {input_per_million: 5, output_per_million: 25, cached_input_per_million: 0.5}
  - type: llm
    name: GPT-5.2
    id: gpt
    llm_config: {model: gpt-5.2}
    price: {input_per_million: 1.75, output_per_million: 14, cached_input_per_million: 0.175}
  - type: llm
    name: Gemini 3.1 Pro
    id: gemini
    llm_config: {model: gemini/gemini-3.1-pro-preview}
    price: {input_per_million: 2, output_per_million: 12, cached_input_per_million: 0.2}
  - type: llm
    name: DeepSeek Flash
    id: deepseek
    llm_config: {model: deepseek/deepseek-flash}
    price: {input_per_million: 0.30, output_per_million: 1.20, cached_input_per_million: 0.006}
  - type: llm
    name: Grok 4.3
    id: grok
    llm_config: {model: xai/grok-4.3}
    price: {input_per_million: 1.25, output_per_million: 2.50, cached_input_per_million: 0.20}
seeds: {start: 201, count: 25}
