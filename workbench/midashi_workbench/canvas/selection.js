// What is selected: a stretch of text, and one mark. Commands act on these and on nothing else.

import { holds, outerFirst, same, share, touches } from "./spans.js";

/**
 * A mark that was clicked, jumped to or made stays selected while the text selection moves on, so
 * that a line further down can end its scope or join its repeat. Until one is, the selected mark is
 * the one at the text selection.
 */
export class Selection {
  /** The selected text, or null. */
  span = null;
  #mark = null;
  #stays = false;
  #rows;

  /** `rows()` gives the marks and suggestions of the layer that is shown. */
  constructor(rows) {
    this.#rows = rows;
  }

  /** The row of the selected mark, if there is one. */
  get mark() {
    return (this.#mark && this.#rows().find((row) => same(row.span, this.#mark))) ?? null;
  }

  /** The rows that the selected text touches, each before those it holds. */
  get touched() {
    return this.span ? this.#rows().filter((row) => touches(row.span, this.span)) : [];
  }

  /** The row that is most nearly the selected text. */
  get nearest() {
    const nearness = (row) => share(row.span, this.span);
    return this.touched.reduce((a, b) => (a && nearness(a) > nearness(b) ? a : b), null);
  }

  /** For `restore`. */
  get state() {
    return { span: this.span, mark: this.#mark, stays: this.#stays };
  }

  restore({ span, mark, stays }) {
    [this.span, this.#mark, this.#stays] = [span, mark, stays];
  }

  clear() {
    this.restore({ span: null, mark: null, stays: false });
  }

  selectText(span) {
    this.span = span;
    if (!this.#staying) [this.#mark, this.#stays] = [this.nearest?.span, false];
  }

  selectMark(mark, span = mark) {
    this.restore({ span, mark, stays: true });
  }

  /** The innermost mark on a line or, if the line was selected already, the next one around. */
  click(line) {
    const again = same(line, this.span);
    const before = this.#staying;
    this.selectText(line);
    const outwards = this.touched.reverse();
    const next = again ? outwards[(outwards.indexOf(before) + 1) % outwards.length] : outwards[0];
    // Whoever marks a repeat inside a block clicks in that block, and does not mean it.
    const isWorkingInside = next && before && !again && holds(next.span, before.span);
    if (next && !isWorkingInside) this.selectMark(next.span, line);
  }

  /** A drag that roughly traces a mark selects it. */
  drag(span) {
    const before = this.#staying;
    this.selectText(span);
    const { nearest, touched } = this;
    if (!nearest || !before || (touched.length > 1 && share(nearest.span, span) < 0.5)) return;
    const isOuter = holds(nearest.span, before.span);
    if (isOuter === touched.includes(before)) this.selectMark(nearest.span, span);
  }

  /** The row after the selection in page order, or with a `step` of -1 the one before. */
  neighbour(step) {
    const { mark, span } = this;
    const here = mark && touches(mark.span, span) ? mark : { span: span ?? [-1, -1] };
    const beyond = this.#rows().filter((row) => step * outerFirst(row, here) > 0);
    return beyond.at(step > 0 ? 0 : -1);
  }

  get #staying() {
    return this.#stays ? this.mark : null;
  }
}
