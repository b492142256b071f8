"""Ruby splits a text into many runs. Lines are judged by the text as it would be without."""

from midashi.page.model import IMAGE, Box, Run
from midashi.page.walk import SOFT_BREAK

_RUBY = ("ruby", "rb")
_LONGEST = 2000
"""Joining without end would take quadratic time."""


def rejoin(stretch: list[int], runs: list[Run], boxes: list[Box]) -> list[tuple[int, int, Run]]:
    """A stretch's runs with ruby's pieces as one: the first index, the last, and a stand-in run.

    A stand-in has the length of the text that it shows, and belongs to the box around the ruby.
    """
    joined: list[tuple[int, int, Run]] = []
    was_ruby = False
    for index in stretch:
        run = runs[index]
        host = run.box
        while boxes[host].tag in _RUBY:
            host = boxes[host].parent
        is_ruby = host != run.box
        first, start, end, text = index, run.start, run.end, run.text
        if joined and (is_ruby or was_ruby) and SOFT_BREAK not in text:
            before = joined[-1][2]
            if (
                before.box == host
                and IMAGE not in (before.text, text)
                and len(before.text) < _LONGEST
            ):
                first, start, text = joined.pop()[0], before.start, before.text + text
                end = before.end + run.end - run.start
        joined.append((first, index, Run(start, end, text, host, run.link)))
        was_ruby = is_ruby
    return joined
