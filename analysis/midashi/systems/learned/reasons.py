"""A few words on why a line was taken for a heading."""

from functools import lru_cache

import numpy as np

from midashi.systems.learned.line_features import LineFeatures
from midashi.systems.learned.trees import Array

SHOWN = 3
TITLE_CUES = {
    "heading tag": ("rank", 0),
    "opens a panel": ("toggle", 0),
    "label tag": ("in label", 0),
    "leads its paragraph": ("run-in", 0),
    "larger": ("size over next", 1.05),
    "bold": ("bold", 550),
    "numbered": ("numbered", 0),
    "marked by a symbol": ("symbol", 0),
    "in brackets": ("bracketed", 0),
    "an image": ("image", 0),
    "in capitals": ("shouts", 0),
    "title class": ("title class", 1),
    "in the contents": ("in contents", 0),
    "ends in a colon": ("ends with colon", 0),
    "coloured": ("other colour", 0),
    "above prose": ("prose follows", 0),
    "short": ("width", -1),
}
"""Each is shown if its feature is above the value. The forests weigh far more than these."""
ITEM_CUES = {
    "list entry": ("opens list item", 0),
    "numbered": ("numbered", 0),
    "marked by a symbol": ("symbol", 0),
    "between separators": ("beside separator", 0),
    "a link": ("link", 0.5),
    "like other lines": ("family size", 1),
}


def reasons(features: LineFeatures, lines: Array, titles: bool) -> list[str]:
    names, least = zip(*(TITLE_CUES if titles else ITEM_CUES).values(), strict=True)
    present = np.greater(features.table.select(names)[:, lines].T, least)
    return [_worded(cues, titles) for cues in (present @ (1 << np.arange(len(names)))).tolist()]


@lru_cache(maxsize=1024)
def _worded(cues: int, titles: bool) -> str:
    words = [cue for bit, cue in enumerate(TITLE_CUES if titles else ITEM_CUES) if cues >> bit & 1]
    return ", ".join(words[:SHOWN]) or "opens a block"
