# Three bots play whole games of Leduc poker. They need no key and no recording.
game: leduc_poker
players:
  - {type: bot, name: Expert, bot: expert}
  - {type: bot, name: Simple, bot: simple}
  - {type: bot, name: Random, bot: random}
seeds: {start: 1, count: 40}
