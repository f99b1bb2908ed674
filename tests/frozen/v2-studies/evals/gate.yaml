defaults:
  llm_config: {api_base: os.environ/FAKE_URL}
  price: {input_per_million: 1, output_per_million: 2}
rules: {max_hands: 1}
players:
  - {type: llm, name: Candidate, llm_config: {model: openai/candidate}}
  - {type: bot, name: Baseline, bot: random}
gate: {candidate: Candidate, baseline: Baseline, margin: 0.45, lookahead: 0}
seeds: {start: 1, count: 12}
