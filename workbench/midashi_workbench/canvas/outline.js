// The marks of a layer as an indented list that follows the page. Only rows in view are in the DOM.

import { button, fill, h, refill } from "./dom.js";
import { badge } from "./drawing.js";
import { outerFirst, same } from "./marks.js";

const ROW_HEIGHT = 26;
const EMPTY = {
  headings:
    "No headings yet. Click a title on the page, then press A to mark all that look like it.",
  repeats: "No repeats yet. Drag over one entry of a list, then press A to mark the whole list.",
  segments: "No segments yet. Click the first line of each part of the page and press X.",
};

export class Outline {
  element = h(".outline", { role: "list", ariaLabel: "Outline", onscroll: () => this.#draw() });
  #list = h("div");
  #frame;
  #editor = null;
  #rows = [];
  #held = null;

  constructor(frame) {
    this.#frame = frame;
    frame.addEventListener("scroll", () => this.#follow());
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  show(editor) {
    const moved = editor !== this.#editor || editor?.layer !== this.layer;
    this.#editor = editor;
    this.layer = editor?.layer;
    this.#rows = editor?.rows ?? [];
    if (editor?.suggestions.length)
      this.#rows = [...editor.rows, ...editor.suggestions].sort(outerFirst);
    this.#draw();
    if (moved) this.#follow();
    if (editor?.held !== this.#held) {
      this.#held = editor?.held;
      this.#bringIntoView(this.#rows.findIndex((row) => same(row.span, this.#held)));
    }
  }

  #isOnScreen(row, { top, bottom }) {
    const rect = this.#frame.rect(row.span);
    return rect && top < rect.bottom && rect.top < bottom;
  }

  #follow() {
    if (!this.#frame.text) return;
    const { view } = this.#frame;
    const rows = this.#rows;
    const first = rows.findIndex((row) => this.#frame.rect(row.span)?.top >= view.top);
    let last = first;
    while (rows[last + 1] && this.#isOnScreen(rows[last + 1], view)) last++;
    this.#bringIntoView(first < 0 ? rows.length - 1 : last);
    this.#bringIntoView(first);
    this.#draw();
  }

  #bringIntoView(index) {
    if (index < 0) return;
    const { scrollTop, clientHeight } = this.element;
    const lowest = (index + 2) * ROW_HEIGHT - clientHeight;
    this.element.scrollTop = Math.min(Math.max(scrollTop, lowest), (index - 1) * ROW_HEIGHT);
  }

  #draw() {
    const editor = this.#editor;
    if (!editor || !this.#frame.text) return fill(this.element);
    if (!this.#rows.length) return fill(this.element, h("p.faint", null, this.#emptyText()));
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - 4);
    const rows = this.#rows.slice(first, first + Math.ceil(clientHeight / ROW_HEIGHT) + 8);
    const { view } = this.#frame;
    this.#list.style.height = `${this.#rows.length * ROW_HEIGHT}px`;
    this.#list.style.paddingTop = `${first * ROW_HEIGHT}px`;
    refill(
      this.#list,
      rows.map((row) => this.#row(row, view)),
    );
    if (!this.#list.isConnected) fill(this.element, this.#list);
  }

  #emptyText() {
    const { layer, state, opened } = this.#editor;
    if (state === "done" || opened.read_only) return `No ${layer} are marked on this page.`;
    return opened.proposing ? EMPTY[layer] : `No ${layer} yet. Select one on the page and press M.`;
  }

  #row(row, view) {
    const editor = this.#editor;
    const { tone, label } = badge(row, editor.layer);
    const text = row.text ?? this.#frame.text.range(row.span).toString().slice(0, 80);
    const accept = (event) => {
      event.stopPropagation();
      editor.accept([row]);
    };
    const states = [
      this.#isOnScreen(row, view) && "in-view",
      same(row.span, row.suggested ? editor.selection : editor.held) && "held",
      row.suggested && "suggested",
    ];
    return h(
      `.row.${tone}.${states.filter(Boolean).join(".")}`,
      {
        role: "listitem",
        title: row.origin ? `${text} (${row.origin})` : text,
        style: `--level: ${Math.min(row.level ?? 1, 8)}`,
        onclick: () => editor.select(row.span, { reveal: true }),
      },
      h("span.badge", null, label),
      h("span.clipped", null, text || "(image)"),
      row.suggested && button("Accept", null, accept),
    );
  }
}
