"""What the first guesses on all lines say of each: the second pass reads these too."""

import numpy as np

from midashi.systems.learned.lines.features import Lines
from midashi.systems.learned.ranges import Array, after, before, group_means, next_marked, running
from midashi.systems.learned.trees import Features

WINDOWS = (2, 8)


def content_context(lines: Lines, content: Array, title: Array) -> Features:
    parts, table, count = lines.parts, lines.features, len(content)
    index, weight = np.arange(count), np.minimum(table["width"], 600) + 15
    held, text = running(np.array([content * weight, weight]))
    columns = {"content guess": content}
    inside = held[parts.end] - held[parts.first]
    mean = inside / (text[parts.end] - text[parts.first])
    for name, part in lines.around.items():
        columns[f"{name}: content guess"] = mean[part]
        columns[f"{name}: share of the content"] = inside[part] / (held[-1] + 1)

    def between(first: Array, end: Array) -> Array:
        means: Array = (held[end] - held[first]) / (text[end] - text[first] + 1)
        return means

    for reach in WINDOWS:
        low, high = np.maximum(index - reach, 0), np.minimum(index + 1 + reach, count)
        columns[f"content guess {reach} lines before"] = between(low, index)
        columns[f"content guess {reach} lines after"] = between(index + 1, high)
    columns["look-alikes: content guess"] = group_means(content[None], lines.look)[0]
    columns["family: content guess"] = group_means(content[None], lines.family)[0]

    # The element, and the range of lines, that hold most content and least else.
    gain = held - text / 2
    best = (gain[parts.end] - gain[parts.first]).argmax()
    end = (gain - np.minimum.accumulate(gain)).argmax()
    first = gain[: end + 1].argmin()
    grandness = table["size"] + table["share of the window title"] + table["heading tag"] / 3
    main_title = (title * content * grandness).argmax()
    # A title belongs with what it leads.
    led = np.minimum(index + 1 + table["less prominent lines after"].astype(int), count)
    columns |= {
        "in the likeliest element": (parts.first[best] <= index) & (index < parts.end[best]),
        "lines into the likeliest range": index - first,
        "lines left in the likeliest range": end - index,
        "lines from the likeliest page title": index - main_title,
        "share of the content before": held[:-1] / (held[-1] + 1),
        "content guess on what it leads": between(index, led),
        "page's content": np.full(count, held[-1]),
        "page's share of content": np.full(count, held[-1] / text[-1]),
        "page's surest content guess": np.full(count, content.max()),
    }
    return Features.of(columns)


def title_context(lines: Lines, guess: Array) -> Features:
    table, look, count = lines.features, lines.look, len(guess)
    size, text = table["size"], running(table["width"])
    sure = guess > 0.5
    following = np.minimum(next_marked(np.append(sure, True))[1:], count - 1)
    best = np.zeros(count, np.float32)
    np.maximum.at(best, look, guess)
    of_look, total = np.bincount(look, guess), running(guess)
    end = lines.parts.end[lines.around["element"]]
    columns = {
        "title guess": guess,
        "previous line: title guess": before(guess, 0),
        "next line: title guess": after(guess, 0),
        "look-alikes: title guess": (of_look / np.bincount(look))[look],
        "look-alikes: best title guess": best[look],
        "family: title guess": group_means(guess[None], lines.family)[0],
        "titles after it in its element": total[end] - total[1:],
        "titles before it": total[:-1],
        "text to the next title": text[following] - text[1:],
        "size against the next title": size / size[following],
        "titles in other looks": total[-1] - of_look[look],
        "page's titles for its text": np.full(count, 1000 * total[-1] / (text[-1] + 1)),
    }
    return Features.of(columns)
