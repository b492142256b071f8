// Draws marks over a frame's page. They sit outside <body>, so its text and layout stay as they are.

import { get } from "./api.js";
import { t } from "./i18n.js";

const STYLES = await get("/canvas/marks.css");
const HOST_STYLE = `all: initial !important; display: block !important; position: absolute !important;
  left: 0 !important; top: 0 !important; z-index: 2147483647 !important;
  pointer-events: none !important; contain: strict !important;`;

/**
 * A mark is `{span, shape, tone, label, line, depth, current}`; all but `span` are optional.
 *   shape    "fill" (default), "box", or "rail" (a bar down the left side, for scopes)
 *   tone     "blue" (default), "green", "red", "amber", "violet", "teal", "pink" or "grey"
 *   line     "solid" (default), "dashed", "dotted" or "double"
 *   depth    how many marks lie inside it: each moves its edge outwards
 *   current  makes it stand out
 * A mark is drawn only where its text can be seen. For a current one that cannot be, or a "cursor",
 * a card stands in with the text.
 * Only marks near the view are in the DOM, so their number hardly matters.
 */
export class Painter {
  #frame;
  #groups = new Map();
  #host = null;
  #drawn = { top: 0, bottom: 0 };

  constructor(frame) {
    this.#frame = frame;
    frame.addEventListener("layout", () => this.#drawAll());
    frame.addEventListener("scrollend", () => this.#drawAll());
    frame.addEventListener("scroll", () => {
      const { top, bottom } = frame.view;
      const margin = (bottom - top) / 2;
      if (top - margin < this.#drawn.top || this.#drawn.bottom < bottom + margin) this.#drawAll();
    });
  }

  /** Replaces the marks of one group. Groups are stacked in the order of their first use. */
  paint(marks, group = "marks") {
    this.#groups.set(group, marks);
    if (this.#frame.text) this.#draw(group);
  }

  #drawAll() {
    const frame = this.#frame;
    if (!frame.text) return;
    const { document } = frame;
    if (this.#host?.ownerDocument !== document) {
      this.#host = document.createElement("midashi-marks");
      const style = Object.assign(document.createElement("style"), { textContent: STYLES });
      this.#host.attachShadow({ mode: "open" }).append(style);
      document.documentElement.append(this.#host);
    }
    // Clipped to the page, so that a mark at its edge adds no scroll bar.
    if (this.#drawn.scale !== frame.scale) this.#host.style.cssText = HOST_STYLE;
    const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
    this.#host.style.cssText = `${HOST_STYLE} --px: ${1 / frame.scale}px;
      width: ${scrollWidth}px !important; height: ${scrollHeight}px !important;`;
    const { top, bottom } = frame.view;
    const origin = this.#host.getBoundingClientRect();
    const [x, y] = [origin.left + frame.window.scrollX, origin.top + top];
    this.#drawn = { top: 2 * top - bottom, bottom: 2 * bottom - top, x, y, scale: frame.scale };
    for (const group of this.#groups.keys()) this.#draw(group);
  }

  /** Boxes that stay as they were are left alone, which spares the browser most of its painting. */
  #draw(group) {
    const { document } = this.#frame;
    const root = this.#host.shadowRoot;
    const layer =
      root.getElementById(group) ??
      root.appendChild(Object.assign(document.createElement("div"), { id: group }));
    const wanted = new Map(this.#boxes(this.#groups.get(group)).map((box) => [box.join(), box]));
    for (const element of [...layer.children]) if (!wanted.delete(element.key)) element.remove();
    for (const [key, [className, style, span, label]] of wanted) {
      const element = Object.assign(document.createElement("div"), { key, className, style });
      element.dataset.span = span;
      if (label) element.dataset.label = label;
      layer.append(element);
    }
  }

  #boxes(marks) {
    const frame = this.#frame;
    const { top, bottom, x, y } = this.#drawn;
    const boxes = [];
    let before = null;
    for (const mark of marks) {
      const { span, shape = "fill", tone = "blue", line = "solid", depth = 0, current } = mark;
      if (!frame.reaches(span, top, bottom) || frame.isCovered(span)) {
        const isSelected = (current || shape === "cursor") && frame.text.runs.length > 0;
        if (isSelected && (!frame.rect(span) || frame.isCovered(span)))
          boxes.push(this.#card(span, tone));
        continue;
      }
      frame.pieces(span).forEach((rect, piece) => {
        const label = piece ? "" : mark.label;
        const place = label ? labelPlace(label, rect, before, frame) : "";
        const style = `--left: ${rect.left - x}px; --top: ${rect.top - y}px; --depth: ${depth};
          --right: ${rect.right - x}px; --bottom: ${rect.bottom - y}px;`;
        const classes = `mark ${shape} ${tone} ${line} ${place}${current ? " current" : ""}`;
        boxes.push([classes, style, span, label]);
        if (shape !== "rail") before = rect;
      });
    }
    return boxes;
  }

  #card(span, tone) {
    const frame = this.#frame;
    const { left, top } = frame.rect(span) ?? frame.placeOf(span);
    const text = frame.text.opening(span, 80);
    const style = `left: ${left - this.#drawn.x}px; top: ${Math.max(0, top - this.#drawn.y)}px;`;
    return [`card ${tone}`, style, span, t("Hidden here by the page's style: {text}", { text })];
  }
}

function labelPlace(label, rect, before, { scale, window }) {
  const width = (16 + 7 * label.length) / scale;
  if (rect.left < width) return rect.right + width < window.innerWidth ? "edge" : "inside";
  const follows = before && before.right <= rect.left + 1 && Math.abs(before.top - rect.top) < 8;
  return follows && rect.left - before.right < width ? "crowded" : "";
}
