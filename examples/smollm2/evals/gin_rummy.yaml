# A real model, small enough for a laptop's CPU, against the simple bot: answering freely,
# and held to the legal actions by a schema. It plays badly.
# Its cassettes are committed; docs/reference/providers.md says how to serve it and record more.
players:
  - {type: llm, name: SmolLM2-360M}
  - {type: llm, name: SmolLM2-360M schema, reply_format: json_schema}
defaults:
  llm_config:
    model: openai/SmolLM2-360M-Instruct
    api_base: http://127.0.0.1:8360/v1
    temperature: 1.0
    max_tokens: 64
  price: {input_per_million: 0, output_per_million: 0}
  limits: {max_in_flight: 1}
opponents:
  - {type: bot, name: Simple, bot: simple}
seeds: [1, 2]
