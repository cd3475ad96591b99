"""A bot that asks a language model, through any server with an OpenAI-style chat API.

    kreeda match ranbhoomi examples/bots/chat.py:url=http://127.0.0.1:8080/v1,model=NAME random --games 2

For a server that wants a key, add `key_variable=NAME`: the environment variable that holds it.
In a tournament, raise --move-time to what the model needs.
"""

import json
import os
import re
import sys
import time
import urllib.error
import urllib.request
from typing import Any

from gamecore.view import View

INSTRUCTIONS = "You play a board game. Think briefly if that helps, then put the action alone on your last line."
BUSY = (408, 429, 500, 502, 503, 504)
ATTEMPTS_WHEN_BUSY = 4
LONGEST_WAIT = 30.0  # seconds

Message = dict[str, str]


class Bot:
    def __init__(
        self,
        url: str,
        model: str,
        key_variable: str = "",
        temperature: float | None = None,
        attempts: int = 3,
        timeout: float = 120.0,
    ) -> None:
        if not url.startswith(("http://", "https://")):
            raise ValueError(f"url should begin with http:// or https://, not {url!r}")
        if key_variable and not os.environ.get(key_variable):
            raise ValueError("the environment variable that key_variable names is not set")
        self.url = url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self.key_variable, self.attempts, self.timeout = key_variable, attempts, timeout
        # Some models refuse any temperature but their own, so none is sent unless it is asked for.
        self.settings = {"model": model} | ({} if temperature is None else {"temperature": temperature})

    def act(self, view: View) -> str:
        legal = [view.action_names[action] for action in view.action_mask.nonzero()[0]]
        if len(legal) == 1:
            return legal[0]
        messages = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": view.prompt()}]
        for _ in range(self.attempts):
            reply = self.ask(messages)
            if action := action_in(reply, legal):
                return action
            correction = f"That is not a legal action. Answer with exactly one of: {'; '.join(legal)}"
            messages += [{"role": "assistant", "content": reply or "..."}, {"role": "user", "content": correction}]
        print(f"No legal answer in {self.attempts} attempts, so this action is random.", file=sys.stderr)
        return legal[view.rng.integers(len(legal))]

    def ask(self, messages: list[Message]) -> str:
        answer = self.post(self.settings | {"messages": messages})
        try:
            return answer["choices"][0]["message"].get("content") or ""  # a refusal has none
        except (KeyError, IndexError, TypeError, AttributeError):
            raise ConnectionError(f"{self.url} sent no chat completion, but {str(answer)[:200]}") from None

    def post(self, body: dict[str, Any]) -> Any:
        request = urllib.request.Request(self.url, json.dumps(body).encode(), {"Content-Type": "application/json"})
        if self.key_variable:
            request.add_unredirected_header("Authorization", f"Bearer {os.environ[self.key_variable]}")
        for attempt in range(1, ATTEMPTS_WHEN_BUSY + 1):
            try:
                with urllib.request.urlopen(request, timeout=self.timeout) as response:
                    return json.load(response)
            except urllib.error.HTTPError as error:
                with error:
                    said = error.read(1000).decode(errors="replace")
                if error.code not in BUSY or "insufficient_quota" in said or attempt == ATTEMPTS_WHEN_BUSY:
                    raise ConnectionError(f"{self.url} answered {error.code}: {said}") from None
                asked = error.headers.get("Retry-After", "")
                time.sleep(min(float(asked) if asked.isdecimal() else 2.0**attempt, LONGEST_WAIT))
            except (OSError, ValueError) as error:
                raise ConnectionError(f"{self.url} gave no answer in JSON: {error}") from None
        return None


def action_in(reply: str, legal: list[str]) -> str | None:
    """Find the action on a reply's last line, whatever quotes, marks or "Action:" a model has put round it."""
    lines = [line for line in reply.rpartition("</think>")[2].splitlines() if re.search(r"\w", line)]
    by_words = {_words(name): name for name in legal}
    parts = [lines[-1], *lines[-1].split(":")] if lines else []
    return next((by_words[_words(part)] for part in parts if _words(part) in by_words), None)


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", text.casefold()))
