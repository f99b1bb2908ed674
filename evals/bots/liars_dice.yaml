# Three bots play whole games of Liar's dice. They need no key and no recording.
game: liars_dice
players:
  - {type: bot, name: Expert, bot: expert}
  - {type: bot, name: Simple, bot: simple}
  - {type: bot, name: Random, bot: random}
seeds: {start: 1, count: 30}
