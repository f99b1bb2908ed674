# A game that is one file beside this one. Run it with: pytest examples/kuhn/kuhn.yaml
game: kuhn.py:Kuhn
players:
  - {type: bot, name: Random, bot: random}
positions: {count: 100}
