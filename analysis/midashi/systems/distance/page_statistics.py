"""§4.3, Table 2: the four figures by which the paper compares pages."""

from math import sqrt
from typing import NamedTuple

from midashi.page import Page
from midashi.page.tag_stream import source_stream
from midashi.systems.distance.method import Splitter


class PageStatistics(NamedTuple):
    mean_depth: float
    depth_deviation: float
    contents: int
    kilobytes: float


STATISTIC_NAMES = ("Mean tag depth", "SD of tag depth", "Contents", "File size (kB)")


def page_statistics(page: Page, splitter: Splitter) -> PageStatistics:
    depths = splitter.curve.depths or [0]
    mean = sum(depths) / len(depths)
    deviation = sqrt(sum([(depth - mean) ** 2 for depth in depths]) / len(depths))
    size = source_stream(page).source_size / 1000
    return PageStatistics(mean, deviation, len(splitter.contents), size)
