# yaml-language-server: $schema=./_schema.json
# The quick gate between two players. It asks both the same decisions, and
# passes only if the candidate's answers are not worse than the baseline's.
players:
  - {type: bot, name: New, bot: patient}
  - {type: bot, name: Current, bot: simple, noise: 0.1}
  # For an upgrade, put these in place of the bots:
  # - {type: llm, name: New, llm_config: {model: gpt-6.1-sol}}
  # - {type: llm, name: Current, llm_config: {model: gpt-6-sol}}
defaults:   # merged into every model
  llm_config: {reasoning_effort: low, max_tokens: 16384, stream: true}
  harness_config:   # 20 minutes a call, so that long thinking costs no points
    turn_timeout_ms: 1200000
    retry_timeout_ms: 1200000
    total_turn_timeout_ms: 2400000
gate:
  candidate: New
  baseline: Current
  evidence: positions
  margin_points: 0.10   # points lost a decision, which is about one game in ten
# It stops as soon as it decides. The baseline's answers are bought once, for every later candidate.
positions: {count: 4000, seed: 1001}
# This caps what one run spends. It suits the two models above; for yours, see --gin-estimate.
budget_usd: 60
