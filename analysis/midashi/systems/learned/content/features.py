"""What the first guess at the main content, on all lines, says of each."""

import numpy as np

from midashi.systems.learned.lines.features import Lines
from midashi.systems.learned.ranges import Array, group_mean, running
from midashi.systems.learned.table import Features

WINDOWS = (2, 8)


def content_context(lines: Lines, content: Array) -> Features:
    parts, table, count = lines.parts, lines.features, len(content)
    index, weight = np.arange(count), np.minimum(table["width"], 600) + 15
    held, text = running(np.array([content * weight, weight]))
    columns = {"content guess": content}
    inside = held[parts.end] - held[parts.first]
    mean = inside / (text[parts.end] - text[parts.first])
    for name, part in lines.around.items():
        columns[f"{name}: content guess"] = mean[part]
    for name in ("area", "region"):
        columns[f"{name}: share of the content"] = inside[lines.around[name]] / (held[-1] + 1)

    def between(first: Array, end: Array) -> Array:
        means: Array = (held[end] - held[first]) / (text[end] - text[first] + 1)
        return means

    for reach in WINDOWS:
        low, high = np.maximum(index - reach, 0), np.minimum(index + 1 + reach, count)
        columns[f"content guess {reach} lines before"] = between(low, index)
        columns[f"content guess {reach} lines after"] = between(index + 1, high)
    columns["look-alikes: content guess"] = group_mean(content, lines.look)
    columns["family: content guess"] = group_mean(content, lines.family)

    # The element, and the range of lines, that hold most content and least else.
    gain = held - text / 2
    best = (gain[parts.end] - gain[parts.first]).argmax()
    end = (gain - np.minimum.accumulate(gain)).argmax()
    first = gain[: end + 1].argmin()
    grandness = table["size"] + table["share of the window title"] + table["heading tag"] / 3
    main_title = (np.sqrt(content) * grandness * (table["share of letters"] > 0.5)).argmax()
    # A title belongs with what it leads.
    led = np.minimum(index + 1 + table["less prominent lines after"].astype(int), count)
    columns |= {
        "in the likeliest element": (parts.first[best] <= index) & (index < parts.end[best]),
        "lines into the likeliest range": index - first,
        "lines from the likeliest page title": index - main_title,
        "share of the content before": held[:-1] / (held[-1] + 1),
        "content guess on what it leads": between(index, led),
        "page's share of content": np.full(count, held[-1] / text[-1]),
        "page's surest content guess": np.full(count, content.max()),
    }
    return Features.of(columns)
