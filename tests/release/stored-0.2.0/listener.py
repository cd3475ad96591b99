"""A `cmd:` bot that plays its last legal action, and keeps the first message of each type that it hears."""

import json
import sys
from pathlib import Path

heard = {}
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] not in heard:
        heard[message["type"]] = message
        Path(sys.argv[1]).write_text(json.dumps(heard), encoding="utf-8")
    if message["type"] == "act":
        print(json.dumps({"action": message["legal"][-1]}), flush=True)
    elif message["type"] != "end":
        print(json.dumps({"ready": True}), flush=True)
