// The marks of a layer as an indented list that follows the page. Only rows in view are in the DOM.

import { fill, h, refill } from "./dom.js";
import { badge } from "./drawing.js";
import { t } from "./i18n.js";
import { same } from "./spans.js";

const ROW_HEIGHT = 26;
const EMPTY = {
  headings: t(
    "No headings yet. Click a title on the page, then press A to mark all that look like it.",
  ),
  repeats: t("No repeats yet. Drag over one entry of a list, then press A to mark the whole list."),
  segments: t(
    "No segments yet. Click the first line of a part of the page and press X, or A for all like it.",
  ),
  content: t("No main content yet. Click its first line, usually the page's title, and press A."),
};

export class Outline {
  element = h(".outline", { role: "list", ariaLabel: t("Outline"), onscroll: () => this.#draw() });
  #list = h("div");
  #frame;
  #editor = null;
  #rows = [];
  #selected = null;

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
    const before = this.#selected;
    this.#selected = editor?.selection.mark;
    this.#draw();
    if (moved) this.#follow();
    if (!same(before?.span, this.#selected?.span))
      this.#bringIntoView(this.#rows.indexOf(this.#selected));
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
    if (this.#selected && this.#isOnScreen(this.#selected, view))
      this.#bringIntoView(rows.indexOf(this.#selected));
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
    if (state === "done" || opened.read_only) return t("This layer has no marks on this page.");
    return opened.proposing ? EMPTY[layer] : t("No marks yet. Select one on the page and press M.");
  }

  #row(row, view) {
    const editor = this.#editor;
    const { tone, label } = badge(row, editor.layer);
    const text = row.text || editor.quote(row);
    const states = [
      this.#isOnScreen(row, view) && "in-view",
      row.suggested && "suggested",
      row.pending && "pending",
    ];
    const element = h(
      `.row.${tone}.${states.filter(Boolean).join(".")}`,
      {
        role: "listitem",
        ariaCurrent: String(row === this.#selected),
        title: row.system ? t("{text} (suggested by {name})", { text, name: row.system }) : text,
        style: `--level: ${Math.min(row.level ?? 1, 8)}`,
        onclick: () => editor.screen.act(() => editor.selectMark(row.span)),
      },
      h("span.badge", null, label),
      h("span.clipped", null, text),
    );
    element.dataset.span = row.span;
    return element;
  }
}
