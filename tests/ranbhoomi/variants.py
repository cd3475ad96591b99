"""A small board and deck that share nothing with the book's, and the largest that are allowed."""


def tiny_deck():
    return {
        "cards": [
            {"name": "shield", "level": 1, "copies": 2, "impact": "defensive"},
            {"name": "spear", "level": 2, "copies": 4, "steps": 5},
            {"name": "fog", "level": 2, "copies": 4, "impact": "skip", "area": True, "countered_by": ["spear"]},
        ]
    }


def tiny_board():
    return {
        "throne": 12,
        "events": [
            {"block": 2, "side": "kaurava"},
            {"block": 4, "side": "pandava", "weapon": "fog"},
            {"block": 6, "side": "kaurava", "special": "skip"},
            {"block": 8, "side": "kaurava", "weapon": "spear"},
            {"block": 10, "side": "pandava", "special": "death", "weapon": "spear"},
        ],
    }


def tiny(**options):
    return {"board": tiny_board(), "cards": tiny_deck(), "hand_size": 2} | options


def largest(**options):
    cards = [{"name": f"card {n}", "level": 1 + n % 5, "copies": 99, "steps": 1 + n, "area": n > 45} for n in range(48)]
    events = [
        {"block": block, "side": ("kaurava", "pandava")[block % 2], "weapon": f"card {block % 48}"}
        for block in range(7, 500, 7)
    ]
    return {"board": {"throne": 500, "events": events}, "cards": {"cards": cards}, "hand_size": 100} | options


def wall():
    """No Kaurava gets past these six blocks."""
    events = [{"block": block, "side": "pandava"} for block in range(5, 11)]
    return {"board": {"throne": 20, "events": events}, "back_jump": "own"}
