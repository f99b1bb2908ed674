# Three bots play whole games of Gin Rummy. They need no key and no recording.
game: gin_rummy
players:
  - {type: bot, name: Expert, bot: expert}
  - {type: bot, name: Simple, bot: simple}
  - {type: bot, name: Random, bot: random}
seeds: {start: 1, count: 20}
