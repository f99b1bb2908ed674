# A real, small model against three patterns, in short matches of Rock Paper Scissors.
# Its cassettes are committed; docs/reference/providers.md says how to serve it and record more.
game: rps
players:
  - type: llm
    name: SmolLM2-360M
    llm_config:
      model: openai/SmolLM2-360M-Instruct
      api_base: http://127.0.0.1:8360/v1
      temperature: 1.0
      max_tokens: 64
    price: {input_per_million: 0, output_per_million: 0}
    limits: {max_in_flight: 1}
opponents:
  - {type: bot, name: Constant, bot: constant}
  - {type: bot, name: Cycle, bot: cycle}
  - {type: bot, name: Beat last, bot: beat_last}
rules: {target_wins: 12, max_rounds: 24}
seeds: [1, 2]
mirror: false
