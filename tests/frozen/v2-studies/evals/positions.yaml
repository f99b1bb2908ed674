defaults:
  llm_config: {api_base: os.environ/FAKE_URL}
  price: {input_per_million: 1, output_per_million: 2}
game: rps
rules: {max_rounds: 40}
prompts: {system: rps.txt}
players:
  - {type: llm, name: Tuned, revision: os.environ/REVISION, llm_config: {model: openai/tuned}}
  - {type: agent, name: Agent, agent: agent.py:decide, models: {main: {llm_config: {model: openai/inner, api_base: os.environ/FAKE_URL}, price: {input_per_million: 1, output_per_million: 2}}}}
positions: {count: 8, seed: 2}
