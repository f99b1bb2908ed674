# Three bots play whole matches of Leduc poker. They need no key and no recording.
# The simple bot is left out: it is nearly level with the expert, and takes more from weak players.
game: leduc_poker
players:
  - {type: bot, name: Expert, bot: expert}
  - {type: bot, name: Careless expert, bot: expert, noise: 0.5}
  - {type: bot, name: Random, bot: random}
anchor: Careless expert
seeds: {start: 1, count: 40}
