"""One chat completion from an OpenAI-compatible server. Only the environment says where it is."""

import os
from collections.abc import Mapping, Sequence
from time import sleep
from typing import Any

import msgspec
from msgspec import Struct

from midashi.errors import MidashiError

URL_VARIABLE = "MIDASHI_LLM_URL"
MODEL_VARIABLE = "MIDASHI_LLM_MODEL"
KEY_VARIABLE = "MIDASHI_LLM_KEY"

WAITS = (1, 4, 15, 45)
"""Seconds before each new attempt, unless the server names a time."""
LONGEST_WAIT = 120
_BUSY = (408, 409, 429, 500, 502, 503, 504, 529)
_TOO_LONG = ("context", "too long", "too large", "too many tokens")


class UnavailableError(MidashiError):
    """The server would refuse any other page too, so there is no use in going on."""


class TooLongError(MidashiError):
    """The question or its answer did not fit the model."""


class _ChatMessage(Struct):
    content: str | None = None


class _ChatChoice(Struct):
    message: _ChatMessage
    finish_reason: str | None = None


class _Completion(Struct):
    choices: list[_ChatChoice]


def configured_url() -> str:
    return os.environ.get(URL_VARIABLE, "").strip().rstrip("/").removesuffix("/chat/completions")


class ChatClient:
    def __init__(self, model: str, timeout: float, schema: Mapping[str, Any]) -> None:
        if not configured_url().lower().startswith(("http://", "https://")):
            raise UnavailableError(
                f"Set {URL_VARIABLE} to the address of an OpenAI-compatible server, "
                "such as http://localhost:11434/v1."
            )
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise UnavailableError(f"{KEY_VARIABLE} holds characters that no key has.")
        self._model, self._timeout = model, timeout
        self._optional: dict[str, Any] = {
            "temperature": 0,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "marks", "schema": schema},
            },
        }

    def complete(self, messages: Sequence[Mapping[str, str]]) -> str:
        model = {"model": self._model} if self._model else {}
        status, body = self._post({**model, "messages": messages, **self._optional})
        if status == 200:
            return _answer_in(body)
        said = self._without_key(body)
        if status in (400, 422) and (refused := [k for k in self._optional if k in said]):
            del self._optional[refused[0]]  # Some models take no temperature, or no schema.
            return self.complete(messages)
        message = f"The model's server answered {status}: {' '.join(said.split())[:300]}"
        if status == 413 or (status == 400 and any(word in said.lower() for word in _TOO_LONG)):
            raise TooLongError(message)
        if status < 400 or status in (401, 402, 403, 404, 405, 429):
            check = f" Check {URL_VARIABLE}, {MODEL_VARIABLE} and {KEY_VARIABLE}." * (status != 429)
            raise UnavailableError(message + check)
        raise MidashiError(message)

    def _post(self, request: Mapping[str, Any]) -> tuple[int, str]:
        """Redirects are not followed: the page and the key go to that one address."""
        import httpx

        url = f"{configured_url()}/chat/completions"
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        waits, has_timed_out = iter(WAITS), False
        while True:
            try:
                response = httpx.post(url, json=request, headers=headers, timeout=self._timeout)
            except (httpx.ReadTimeout, httpx.ReadError, httpx.RemoteProtocolError):
                if has_timed_out:
                    raise MidashiError(
                        f"The model's server twice gave no answer within {self._timeout:g} "
                        "seconds. Allow it more with --set timeout=SECONDS."
                    ) from None
                has_timed_out = True
                continue
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                cause = self._without_key(str(error))
                raise UnavailableError(f"No server answers at {URL_VARIABLE}: {cause}.") from None
            if response.status_code not in _BUSY or (wait := next(waits, None)) is None:
                return response.status_code, response.text
            asked = response.headers.get("Retry-After", "")
            sleep(min(int(asked) if asked.isdecimal() else wait, LONGEST_WAIT))

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text


def _answer_in(body: str) -> str:
    try:
        choice = msgspec.json.decode(body, type=_Completion).choices[0]
    except (msgspec.DecodeError, IndexError):
        raise MidashiError(f"The server at {URL_VARIABLE} sent no chat completion.") from None
    if choice.finish_reason == "length":
        raise TooLongError("The model's answer was cut off.")
    return choice.message.content or ""
