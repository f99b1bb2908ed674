# yaml-language-server: $schema=./_schema.json
# Your production player. Change it as you change any code: the gate compares it with itself as it
# is on main, and passes at once if nothing in its behaviour changed. CI runs this file.
players:
  - {type: bot, name: Production, bot: simple}
  # Put your model, or an agent, in place of the bot. Add `prompts: {system: system.txt}` for your own.
  # - {type: llm, name: Production, llm_config: {model: gpt-6-sol}}
defaults:   # merged into every model
  llm_config: {reasoning_effort: low, max_tokens: 16384, stream: true}
  harness_config:   # 20 minutes a call, so that long thinking costs no points
    turn_timeout_ms: 1200000
    retry_timeout_ms: 1200000
    total_turn_timeout_ms: 2400000
gate:
  candidate: Production
  baseline_ref: main
  evidence: positions
# The gate stops as soon as it decides, usually after 1,100 to 2,500 positions.
positions: {count: 5000, seed: 1001}
# This caps what one run spends. It suits the model above; for yours, see --gin-estimate.
budget_usd: 60
