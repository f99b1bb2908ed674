defaults:
  llm_config: {api_base: os.environ/FAKE_URL}
  price: {input_per_million: 1, output_per_million: 2}
game: rps
rules: {max_rounds: 3}
schedule: adaptive
players:
  - {type: llm, name: Notes, llm_config: {model: openai/notes}, memory: notes}
  - {type: bot, name: Cycle, bot: cycle}
  - {type: bot, name: Random, bot: random}
seeds: {start: 1, count: 3}
