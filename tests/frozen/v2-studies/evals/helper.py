def with_advice(messages):
    return [{"role": "system", "content": "Look for a pattern."}, *messages[1:]]
