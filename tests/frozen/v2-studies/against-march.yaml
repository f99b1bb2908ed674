defaults:
  llm_config: {api_base: os.environ/FAKE_URL}
  price: {input_per_million: 1, output_per_million: 2}
rules: {max_hands: 1, max_turns: 16}
players: [{type: llm, name: Production, llm_config: {model: openai/production}}]
opponents: [{type: bot, name: Simple, bot: simple}]
seeds: [1, 2]
prompts: {system: evals/brief.txt}
gate: {candidate: Production, baseline_run: march}
