"""§4.1 and §5.4.1: repeats whose blocks stand between separators, as in `Home | News | Help`."""

import re
from collections.abc import Sequence
from operator import attrgetter

from midashi.page.model import Line
from midashi.systems.repeats.labels import MEMBER, SEPARATOR

TABLE_1 = re.compile(r"[-－>＞,，/／\\＼|｜(（)）]|>>|＞＞")
_must_agree = attrgetter("link", "color", "background")


def separated_repeats(lines: Sequence[Line]) -> tuple[list[list[int]], dict[int, str]]:
    """The lines of each repeat, and new labels: Nx for those, Sn for the separators left over."""
    labels = {
        index: SEPARATOR
        for index, line in enumerate(lines)
        if line.table < 0 and (line.separator or TABLE_1.fullmatch(line.text))
    }
    repeats: list[list[int]] = []
    for index in list(labels):
        left, right = index - 1, index + 1
        if left < 0 or right == len(lines) or SEPARATOR in (labels.get(left), labels.get(right)):
            continue
        a, b = lines[left], lines[right]
        if a.table < 0 and b.table < 0 and _must_agree(a) == _must_agree(b):
            if left not in labels:
                repeats.append([left])
            repeats[-1].append(right)
            labels |= {left: MEMBER, index: "", right: MEMBER}
    return repeats, labels
