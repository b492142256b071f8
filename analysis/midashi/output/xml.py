"""Sections nested as XML, each holding its text in a few HTML tags."""

import re

from lxml import etree
from turbohtml import parse_fragment

from midashi.output.addresses import page_address
from midashi.output.clean_copy import CleanCopy, Title
from midashi.output.sections import section_passages

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def to_xml(copy: CleanCopy, source: str = "") -> etree._Element:
    """`<page>` holds `<section>`s. One that no title governs has no `<title>` and the level 0."""
    names = {"source": source, "url": page_address(copy.page), "title": copy.page.title}
    root = etree.Element("page", {key: _NOT_XML.sub("", v) for key, v in names.items() if v})
    elements: dict[Title, etree._Element] = {}
    for passage in section_passages(copy):
        body = copy.writer.html(passage.body)
        titles, (start, end) = passage.titles, passage.span
        if passage.heading or (body and not titles):
            section = etree.SubElement(
                elements[titles[-2]] if len(titles) > 1 else root,
                "section",
                level=str(len(titles)),
                main=str(copy.is_main(passage.heading + passage.body)).lower(),
                start=str(start),
                end=str(end),
            )
            if titles:
                elements[titles[-1]] = section
                etree.SubElement(section, "title").text = _NOT_XML.sub("", titles[-1].text)
        if body:
            markup = parse_fragment(body, positions=False).inner_xml
            parsed = etree.fromstring(f"<x>{markup}</x>", etree.XMLParser(huge_tree=True))
            (elements[titles[-1]] if titles else section).extend(parsed)
        for title in titles:
            elements[title].set("end", str(end))
    return root
