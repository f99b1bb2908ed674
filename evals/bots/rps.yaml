# Four bots play whole matches of Rock Paper Scissors. They need no key and no recording.
# Random play is left out, since nobody can beat it or lose to it.
game: rps
players:
  - {type: bot, name: Expert, bot: expert}
  - {type: bot, name: Markov, bot: markov}
  - {type: bot, name: Simple, bot: simple}
  - {type: bot, name: Biased, bot: biased}
anchor: Simple
seeds: {start: 1, count: 20}
mirror: false   # the seats are alike in this game
