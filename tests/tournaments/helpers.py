from pathlib import Path

BOTS = Path(__file__).with_name("bots.py")
LAST_LEGAL = "class Bot:\n    def act(self, view):\n        return view.action_mask.nonzero()[0][-1]\n"
FIRST_LEGAL = LAST_LEGAL.replace("[-1]", "[0]")


def bot(kind):
    return f"{kind}={BOTS}:{kind}"


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def by_name(result):
    return {standing.name: standing for standing in result.ranking}
