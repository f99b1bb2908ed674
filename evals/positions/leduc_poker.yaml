# Three real models, small enough for a laptop's CPU, and three bots answer positions of Leduc poker.
# The cassettes are committed; docs/reference/providers.md says how to serve the models and record more.
game: leduc_poker
players:
  - type: llm
    name: SmolLM2-135M Q8
    llm_config: {model: openai/SmolLM2-135M-Instruct-Q8_0, api_base: "http://127.0.0.1:8135/v1"}
  - type: llm
    name: SmolLM2-360M Q8
    llm_config: {model: openai/SmolLM2-360M-Instruct-Q8_0, api_base: "http://127.0.0.1:8361/v1"}
  - type: llm
    name: SmolLM2-1.7B Q4
    llm_config: {model: openai/SmolLM2-1.7B-Instruct-Q4_0, api_base: "http://127.0.0.1:8170/v1"}
  - {type: bot, name: Expert, bot: expert}
  - {type: bot, name: Simple, bot: simple}
  - {type: bot, name: Random, bot: random}
defaults:
  llm_config: {temperature: 0, max_tokens: 96}
  reply_format: json_schema
  harness_config: {turn_timeout_ms: 900000, retry_timeout_ms: 900000, total_turn_timeout_ms: 2700000}
  price: {input_per_million: 0, output_per_million: 0}
  limits: {max_in_flight: 1}
positions: {count: 50}
