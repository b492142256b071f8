// Spans of the page text, and the page's lines.

import { lastAtMost } from "./page-text.js";

export const same = (a, b) => a?.[0] === b?.[0] && a?.[1] === b?.[1];
export const holds = (outer, inner) => outer[0] <= inner[0] && inner[1] <= outer[1];
export const touches = (a, b) => a[0] < b[1] && b[0] < a[1];
export const crosses = (a, b) => touches(a, b) && !holds(a, b) && !holds(b, a);
export const around = (a, b) => [Math.min(a[0], b[0]), Math.max(a[1], b[1])];
export const outerFirst = ({ span: a }, { span: b }) => a[0] - b[0] || b[1] - a[1];

/** The part that two touching spans have in common, from 0 to 1. */
export function share(a, b) {
  const [start, end] = around(a, b);
  return (Math.min(a[1], b[1]) - Math.max(a[0], b[0])) / (end - start);
}

export class Lines {
  constructor(all) {
    this.all = all;
  }

  indexAt(offset) {
    const index = lastAtMost(this.all, offset, (line) => line[0]);
    return Math.max(0, index);
  }

  near(offset) {
    return this.all[this.indexAt(offset)] ?? null;
  }

  in(span) {
    const near = this.all.slice(this.indexAt(span[0]), this.indexAt(span[1] - 1) + 1);
    return near.filter((line) => touches(line, span));
  }

  /** What shows of a span before a hole in it, and after. */
  outside(span, hole) {
    const sides = [
      [span[0], hole[0]],
      [hole[1], span[1]],
    ];
    return sides.flatMap(([start, end]) => {
      const lines = start < end ? this.in([start, end]) : [];
      return lines.length ? [[Math.max(start, lines[0][0]), Math.min(end, lines.at(-1)[1])]] : [];
    });
  }

  /** The lines that no span touches. The spans are in page order. */
  uncovered(spans) {
    let next = 0;
    let reached = 0;
    return this.all.filter(([start, end]) => {
      while (spans[next]?.[0] < end) reached = Math.max(reached, spans[next++][1]);
      return reached <= start;
    });
  }
}
