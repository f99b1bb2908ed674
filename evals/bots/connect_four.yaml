# Three bots play whole games of Connect Four. They need no key and no recording.
game: connect_four
players:
  - {type: bot, name: Expert, bot: expert}
  - {type: bot, name: Simple, bot: simple}
  - {type: bot, name: Random, bot: random}
seeds: {start: 1, count: 15}
