from helper import with_advice


def decide(turn):
    return turn.ask("main", with_advice(turn.messages)).text
