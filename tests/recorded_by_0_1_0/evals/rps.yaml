# Release 0.1.0 recorded ../cassettes against a local stand-in for OpenAI, which answered the
# player's second to fourth requests with a 400 `invalid_prompt`. No model took part.
game: rps
rules: {max_rounds: 2}
seeds: [1, 2]
mirror: false
players:
  - type: llm
    name: Stand-in
    explain: true
    llm_config: {model: openai/stand-in, api_base: os.environ/STAND_IN_URL, service_tier: default}
    price: {input_per_million: 1, output_per_million: 2}
  - {type: bot, name: Cycle, bot: cycle}
judge:
  llm_config: {model: openai/stand-in-judge, api_base: os.environ/STAND_IN_URL}
  price: {input_per_million: 1, output_per_million: 2}
