"""The expert bot, and the estimates that grade any player's moves.

One small network reads what the opponent may hold, and another foresees how the hand will end
after each action. All their arithmetic is on whole numbers, so every machine plays alike.
"""
