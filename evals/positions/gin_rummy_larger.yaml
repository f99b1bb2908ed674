# A larger model is slow on a CPU, so it answers only the first positions of the same set.
game: gin_rummy
players:
  - type: llm
    name: SmolLM2-1.7B Q4
    llm_config: {model: openai/SmolLM2-1.7B-Instruct-Q4_0, api_base: "http://127.0.0.1:8170/v1"}
defaults:
  llm_config: {temperature: 0, max_tokens: 96}
  reply_format: json_schema
  harness_config: {turn_timeout_ms: 900000, retry_timeout_ms: 900000, total_turn_timeout_ms: 2700000}
  price: {input_per_million: 0, output_per_million: 0}
  limits: {max_in_flight: 1}
positions: {count: 50}
