// The page text of a live document: the same code points, at the same offsets, as in Python.

const SKIPPED = new Set(
  "script style noscript template iframe noembed noframes title select textarea svg".split(" "),
);
// Python's white space, which is not JavaScript's \s.
const SPACE =
  "\\t-\\r\\x1c-\\x20\\x85\\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000";
const CHARACTER = new RegExp(`[^${SPACE}]`, "gu");
const UNCOUNTED = new RegExp(`[${SPACE}\\udc00-\\udfff]+`, "g");

const countOf = (text) => text.replace(UNCOUNTED, "").length;

/** The index of the last item whose key is at most `value`, or -1. The items are sorted by it. */
export function lastAtMost(items, value, key = (item) => item) {
  let low = 0;
  for (let high = items.length; low < high;) {
    const middle = (low + high) >> 1;
    if (key(items[middle]) <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** A run is a text node that is not all white space, or an image. Runs tile the page text. */
export class PageText {
  runs = [];
  length = 0;
  #runOfNode = null;
  #range;

  constructor(document) {
    this.document = document;
    this.#range = document.createRange();
    const body = document.body;
    let node = body?.localName === "body" ? body.firstChild : null;
    while (node) {
      const size =
        node.nodeType === Node.TEXT_NODE ? countOf(node.data) : +(node.localName === "img");
      if (size) this.runs.push({ node, start: this.length, end: (this.length += size) });
      if (node.firstChild && !SKIPPED.has(node.localName)) {
        node = node.firstChild;
      } else {
        while (node !== body && !node.nextSibling) node = node.parentNode;
        node = node === body ? null : node.nextSibling;
      }
    }
  }

  indexAt(offset) {
    return lastAtMost(this.runs, offset, (run) => run.start);
  }

  runOf(node) {
    this.#runOfNode ??= new Map(this.runs.map((run) => [run.node, run]));
    return this.#runOfNode.get(node);
  }

  /** The offset of a place in a run's text node, which the DOM counts in UTF-16 units. */
  offsetIn(run, domOffset) {
    return run.start + countOf(run.node.data.slice(0, domOffset));
  }

  rangeOfRun({ node }) {
    if (node.data) this.#range.selectNodeContents(node);
    else this.#range.selectNode(node);
    return this.#range;
  }

  /** The first characters of a span, with their spaces, and images as their `alt`. */
  opening([start, end], length) {
    const stop = Math.min(end, start + length, this.length);
    const runs = this.runs.slice(this.indexAt(start), this.indexAt(stop - 1) + 1);
    const read = (run) =>
      run.node.data
        ? this.range([Math.max(start, run.start), Math.min(stop, run.end)]).toString()
        : run.node.alt || "🖼";
    return runs.map(read).join(" ").replace(/\s+/g, " ");
  }

  /**
   * The DOM range from the span's first character to its last, until the next call: the browser
   * updates every range there is on each change of the DOM, so there is only one.
   */
  range([start, end]) {
    const range = this.#range;
    const first = this.runs[this.indexAt(start)];
    const last = this.runs[this.indexAt(end - 1)];
    if (first.node.nodeType === Node.TEXT_NODE)
      range.setStart(first.node, character(first, start).index);
    else range.setStartBefore(first.node);
    if (last.node.nodeType === Node.TEXT_NODE) {
      const match = character(last, end - 1);
      range.setEnd(last.node, match.index + match[0].length);
    } else {
      range.setEndAfter(last.node);
    }
    return range;
  }
}

function character(run, offset) {
  let at = run.start;
  for (const match of run.node.data.matchAll(CHARACTER)) if (at++ === offset) return match;
}
