# yaml-language-server: $schema=./_schema.json
# Your models. This file costs money, so it is played only when you name it:
#
#   gin-eval check evals/models.yaml --call     # one tiny call to each model
#   pytest evals/models.yaml --gin-estimate     # calls, dollars and hours; calls nothing
#   pytest evals/models.yaml -n 8
#
# Every reply is kept in cassettes/, so the same command resumes, and nothing is bought twice.
opt_in: true
budget_usd: 25   # caps what one run spends; to measure first, play with --gin-budget 1
players:
  # `model` is a LiteLLM name. The key comes from the provider's usual variable.
  - type: llm
    name: GPT-6.1
    llm_config: {model: gpt-6.1-sol}   # OPENAI_API_KEY
  - type: llm
    name: Claude Opus 5.5
    llm_config: {model: claude-opus-5-5}   # ANTHROPIC_API_KEY
  - type: llm
    name: Gemini 3.8 Flash
    llm_config: {model: gemini/gemini-3.8-flash}   # GEMINI_API_KEY
  # A server of your own, or `gin-eval fake-provider --port 8000` to rehearse for free:
  # - type: llm
  #   name: Local model
  #   llm_config: {model: openai/my-model, api_base: "http://127.0.0.1:8000/v1"}
  #   price: {input_per_million: 0, output_per_million: 0}
defaults:   # merged into every model
  # Some models reason only when asked, so ask all alike. Remove it for one that cannot reason.
  llm_config: {reasoning_effort: low, max_tokens: 16384, stream: true}
  harness_config:   # 20 minutes a call, so that long thinking loses no game
    turn_timeout_ms: 1200000
    retry_timeout_ms: 1200000
    total_turn_timeout_ms: 2400000
# A seed is two games of about 290 calls each, for every matchup. Add seeds once the first look right.
seeds: {start: 1, count: 1}
