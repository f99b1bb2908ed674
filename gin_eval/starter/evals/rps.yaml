# yaml-language-server: $schema=./_schema.json
# Rock Paper Scissors: does a player find its opponent's pattern? Add your models to `players`.
game: rps
players:
  - {type: bot, name: Expert, bot: expert}
  - {type: bot, name: Random, bot: random}
# With `opponents`, each player meets these and nobody else.
opponents:
  - {type: bot, name: Cycle, bot: cycle}
  - {type: bot, name: Beat last, bot: beat_last}
seeds: {start: 1, count: 10}
