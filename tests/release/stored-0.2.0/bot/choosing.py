def middle_of(actions):
    return actions[len(actions) // 2]
