defaults:
  llm_config: {api_base: os.environ/FAKE_URL}
  price: {input_per_million: 1, output_per_million: 2}
game: rps
rules: {max_rounds: 2}
players: [{type: llm, name: Swept, llm_config: {model: openai/swept}}]
opponents: [{type: bot, name: Random, bot: random}]
sweep: {prompts: [{version: 1}, {system: rps.txt}]}
mirror: false
seeds: [1, 2]
positions: {count: 3}
