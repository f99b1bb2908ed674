defaults:
  llm_config: {api_base: os.environ/FAKE_URL}
  price: {input_per_million: 1, output_per_million: 2}
players:
  - {type: llm, name: New, llm_config: {model: openai/new}, prompts: {system: brief.txt}}
  - {type: bot, name: Current, bot: random}
gate: {candidate: New, baseline: Current, evidence: positions, margin_points: 1, lookahead: 0}
positions: {count: 200, seed: 7}
