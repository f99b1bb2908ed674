game: rps
defaults:
  llm_config: {api_base: os.environ/FAKE_URL, stream: true}
  price: {input_per_million: 1, output_per_million: 2}
players:
  - {type: llm, name: Streamed, llm_config: {model: openai/stand-in}}
opponents: [{type: bot, name: Cycle, bot: cycle}]
mirror: false
rules: {max_rounds: 6}
seeds: [2]
