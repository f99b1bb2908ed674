# Does a calculator help? The same model plays with it and without it.
players:
  - type: agent
    name: With a calculator
    agent: calculator.py:decide
    models:
      main: {llm_config: {model: gpt-6.1-sol}}
  - {type: llm, name: Without, llm_config: {model: gpt-6.1-sol}}
seeds: {start: 1, count: 5}
