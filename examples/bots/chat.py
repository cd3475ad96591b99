"""A bot that asks a language model, through any server with an OpenAI-style chat API. It needs the extra `chat`.

    kreeda match ranbhoomi examples/bots/chat.py:url=http://127.0.0.1:8080/v1,model=NAME random --games 2

For a server that wants a key, add `key_variable=NAME`: the environment variable that holds it.
In a tournament, raise --move-time to what the model needs.

It plays the action that the last line of a finished reply chooses. Its other arguments are:

    temperature  by default the server's
    attempts     how often the model is asked in all, if its answers are illegal, unclear or cut off
    or_random    play at random after the last attempt, instead of failing; the result is then not the model's alone
    timeout      seconds for one request
    retries      how often a server that is busy, failing or out of reach is asked again
"""

import os
import re
import time

import openai
from openai.types.chat import ChatCompletionMessageParam as Message

from gamecore.view import View

INSTRUCTIONS = "You play a board game. Think briefly if that helps, then end with the line `Action: NAME`."
UNFINISHED = ("length", "content_filter", "tool_calls", "function_call", "abort", "model_length")
LABEL = re.compile(r"^[\W_]*((my|the|final|chosen) )*(action|answer|move|choice|decision)[*_ ]*:", re.IGNORECASE)
LIST_ITEM = re.compile(r"\s*([-*+•]|\d+[.)])\s")
LONGEST_ERROR = 300


class Bot:
    def __init__(
        self,
        url: str,
        model: str,
        key_variable: str = "",
        temperature: float | None = None,
        attempts: int = 3,
        timeout: float = 120.0,
        retries: int = 6,
        or_random: bool = False,
    ) -> None:
        if not url.startswith(("http://", "https://")):
            raise ValueError("url should begin with http:// or https://")
        self.url, self.model = url.rstrip("/").removesuffix("/chat/completions"), model
        self.key_variable, self.temperature = key_variable, temperature
        self.attempts, self.timeout, self.retries, self.or_random = attempts, timeout, retries, or_random
        if key_variable and not re.fullmatch(r"[!-~]+", self.key()):
            raise ValueError("the environment variable that key_variable names should hold a key, and nothing else")

    def key(self) -> str:
        """It is read at each use, so that no copy or pickle of the bot holds it."""
        return os.environ.get(self.key_variable, "").strip()

    def act(self, view: View) -> str:
        legal = [view.action_names[action] for action in view.action_mask.nonzero()[0]]
        if len(legal) == 1:
            return legal[0]
        prompt = view.prompt()
        messages: list[Message] = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": prompt}]
        for _ in range(self.attempts):
            reply, is_finished = self.ask(messages)
            if is_finished and (action := action_in(reply, legal, prompt)):
                return action
            fault = "That did not end with a legal action." if is_finished else "That was cut off."
            correction = f"{fault} Answer only `Action: NAME`, with one of: {'; '.join(legal)}"
            messages += [{"role": "assistant", "content": reply or "..."}, {"role": "user", "content": correction}]
        if not self.or_random:
            raise ValueError(
                f"{self.model} chose no legal action in {self.attempts} attempts. To play on, raise attempts,"
                " give --move-time so that this forfeits only the game, or add or_random=true"
            )
        return legal[view.rng.integers(len(legal))]

    def ask(self, messages: list[Message]) -> tuple[str, bool]:
        """Give the model's reply, and whether it came to its end."""
        try:
            return self.complete(messages)
        except Exception as error:
            said = f"{error} {error.__cause__ or ''}"
        # A server may quote the key. Raised out here, this error is not chained to the one that holds it.
        said = said.replace(self.key(), "[key]") if self.key() else said
        raise ConnectionError(f"{self.url}: {said[:LONGEST_ERROR].strip()}")

    def complete(self, messages: list[Message]) -> tuple[str, bool]:
        # Left without a key, the client would send this server the one in OPENAI_API_KEY.
        key, headers = (self.key(), {}) if self.key_variable else ("none", {"Authorization": openai.omit})
        with openai.OpenAI(base_url=self.url, api_key=key, timeout=self.timeout, max_retries=self.retries) as client:
            for retry in range(self.retries + 1):
                time.sleep(2 ** (retry - 2) if retry else 0)
                response = client.chat.completions.with_raw_response.create(
                    model=self.model,
                    messages=messages,
                    temperature=openai.omit if self.temperature is None else self.temperature,  # some models take none
                    extra_headers=headers,
                )
                choices = getattr(response.parse(), "choices", None)
                # The client retries by status, but a gateway that has sent its 200 can only put a fault in the body.
                if choices and choices[0].message and choices[0].finish_reason != "error":
                    return text_of(choices[0].message.content), choices[0].finish_reason not in UNFINISHED
        raise ConnectionError(f"sent no chat completion, but {response.text}")


def text_of(content: str | list[dict[str, str]] | None) -> str:
    """A refusal has no content, and some servers send a list of parts with the thinking among them."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content or ""


def action_in(reply: str, legal: list[str], prompt: str) -> str | None:
    """Give the action that a reply's last line chooses. One that it only mentions, lists or asks about is none."""
    answer = reply.rpartition("</think>")[2]
    lines = [line for line in answer.splitlines() if words_of(line) and not line.startswith("```")]
    if not lines or "<think>" in answer or re.search(r"\?|~~", LABEL.sub("", lines[-1])):
        return None
    *_, before, last = "", *lines
    follows_a_heading = before.rstrip("*_ ").endswith(":") and not LABEL.match(before)
    if not LABEL.match(last) and before and (follows_a_heading or LIST_ITEM.match(last)):
        return None
    # The prompt lists each action as "- name: what it does", and a model may copy the whole line.
    listed = {line[2:].partition(":")[0]: line for line in prompt.rpartition("legal actions:")[2].splitlines()}
    said = words_of(LABEL.sub("", last))
    return next((name for name in legal if said in (words_of(name), words_of(listed[name]))), None)


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())
