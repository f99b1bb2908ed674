# yaml-language-server: $schema=./_schema.json
# The gate on whole games. It passes only if the candidate is not worse than the baseline.
# With models it takes hours, so pull requests run production.yaml.
players:
  - {type: bot, name: Candidate, bot: patient}
  - {type: bot, name: Baseline, bot: simple}
  # For an upgrade, put these in place of the bots:
  # - {type: llm, name: Candidate, llm_config: {model: gpt-6.1-sol}}
  # - {type: llm, name: Baseline, llm_config: {model: gpt-6-sol}}
defaults:   # merged into every model
  llm_config: {reasoning_effort: low, max_tokens: 16384, stream: true}
  harness_config:   # 20 minutes a call, so that long thinking loses no game
    turn_timeout_ms: 1200000
    retry_timeout_ms: 1200000
    total_turn_timeout_ms: 2400000
gate:
  candidate: Candidate
  baseline: Baseline
  margin: 0.10   # a candidate that wins only 40% of the games should fail
# It stops as soon as it decides, usually after 25 to 60 seeds.
seeds: {start: 1001, count: 200}
# This caps what one run spends. It suits the two models above; for yours, see --gin-estimate.
budget_usd: 200
