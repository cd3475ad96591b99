import json

with open("picks.json") as file:
    PICK = json.load(file)


def act(view):
    legal = view.action_mask.nonzero()[0]
    return legal[PICK % len(legal)]
