"""Every message in the source has a translation that fits it."""

import ast
import re

import pytest

from tests.project.messages import CATALOGUES, SOURCE, read_catalogue, source_messages


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def placeholders(text):
    return set(re.findall(r"\{(\w*)\}", text))


@pytest.mark.parametrize("path", CATALOGUES, ids=lambda path: path.name)
def test_the_catalogue_has_every_message_and_no_other(path):
    """Run `make messages`, and translate what it adds."""
    translated = {m.id for m in read_catalogue(path) if m.id and all(forms(m.string))}
    assert translated == {message.id for message in source_messages() if message.id}


@pytest.mark.parametrize("path", CATALOGUES, ids=lambda path: path.name)
def test_translations_keep_their_placeholders(path):
    messages = [message for message in read_catalogue(path) if message.id]
    pairs = [(forms(message.id)[-1], forms(message.string)[0]) for message in messages]
    assert [pair for pair in pairs if placeholders(pair[0]) != placeholders(pair[1])] == []


def test_no_message_stands_in_an_f_string_where_extraction_misses_it():
    hidden = [
        (path.name, call.args[0].value)
        for path in SOURCE.rglob("*.py")
        for text in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(text, ast.JoinedStr)
        for call in ast.walk(text)
        if isinstance(call, ast.Call)
        and getattr(call.func, "id", "") in ("t", "tn")
        and isinstance(call.args[0], ast.Constant)
    ]
    assert hidden == []
