players:
  - type: agent
    name: Service
    agent: service.py:decide
    revision: v1    # Change it whenever the service changes, or its old games are replayed.
    options: {url: "http://127.0.0.1:8000/move"}
  - {type: bot, name: Simple, bot: simple}
seeds: {start: 1, count: 5}
