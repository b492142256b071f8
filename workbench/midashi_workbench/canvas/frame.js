// A snapshot on screen: laid out at the screen's width, scaled to its pane, and addressed by spans.

import { get, pathOf } from "./api.js";
import { h } from "./dom.js";
import { t } from "./i18n.js";
import { PageText } from "./page-text.js";
import { SCREEN_WIDTH } from "./screen.js";
import { Visibility } from "./visibility.js";

const PINNED = /position\s*:\s*(fixed|sticky)/i;

/**
 * Rectangles are in the page's own pixels, from its top left corner.
 * Events: "open" (a page is ready), "scroll", "scrollend", and "layout" (rectangles or the scale changed).
 */
export class Frame extends EventTarget {
  element = h(".frame");
  scale = 1;
  #text = null;
  #zoom = 1;
  #iframe = null;
  #stopWaiting = () => {};
  #scroll = null;
  #runRects = [];
  #spanRects = new Map();
  #covered = new Map();
  #visibility = null;

  constructor() {
    super();
    new ResizeObserver(() => this.#fit()).observe(this.element);
  }

  /** A `PageText`, while a page is open and on screen. */
  get text() {
    return this.#iframe?.isConnected ? this.#text : null;
  }

  get window() {
    return this.#iframe.contentWindow;
  }

  get document() {
    return this.text.document;
  }

  /** `element` must be on screen. Resolves to false if a later call took over. */
  async open(dataset, page) {
    const src = pathOf("snapshot", dataset, page);
    // A new frame each time: navigating the old one would add to the browser's history.
    const iframe = h("iframe", { sandbox: "allow-same-origin", title: t("The page"), src });
    this.#text = null;
    this.#iframe = iframe;
    this.#fit();
    this.element.replaceChildren(h(".sheet", null, iframe));
    this.#stopWaiting();
    await new Promise((resolve) => (iframe.onload = this.#stopWaiting = resolve));
    if (iframe !== this.#iframe) return false;
    if (iframe.contentDocument?.contentType !== "text/html") {
      this.element.replaceChildren();
      await get(src); // Throws with the server's reason.
      throw new Error(t("Page {page} could not be shown.", { page }));
    }
    this.#text = new PageText(iframe.contentDocument);
    this.#visibility = new Visibility(iframe.contentDocument);
    this.#visibility.makeLegible(new Set(this.#text.runs.map(elementOf)));
    this.#tame();
    this.#forget();
    this.dispatchEvent(new Event("open"));
    return true;
  }

  /** 1 fits the page's width to the pane. */
  get zoom() {
    return this.#zoom;
  }

  set zoom(zoom) {
    this.#zoom = zoom;
    this.#fit();
  }

  /** The part of the page that is scrolled into view. */
  get view() {
    const { scrollY, innerHeight } = this.window;
    return { top: scrollY, bottom: scrollY + innerHeight };
  }

  /** The rectangle around what is visible of a span, or null if nothing is. */
  rect(span) {
    const key = span[0] * 2 ** 26 + span[1];
    if (!this.#spanRects.has(key)) this.#spanRects.set(key, this.#measure(span));
    return this.#spanRects.get(key);
  }

  /** Whether a span shows between two heights. One that lies far below is not measured whole. */
  reaches(span, top, bottom) {
    if (!this.text.runs.length) return false;
    const topAt = (offset) => this.#runRect(Math.max(0, this.text.indexAt(offset)))?.top;
    if (topAt(span[0]) > bottom && topAt(span[1] - 1) > bottom) return false;
    const rect = this.rect(span);
    return rect !== null && top <= rect.bottom && rect.top <= bottom;
  }

  /** One rectangle, or two for a few words that break at the end of a row and would hide others. */
  pieces(span) {
    const around = this.rect(span);
    const isShort = around && span[1] - span[0] < 80 && span[1] <= this.text.length;
    if (!isShort || around.bottom - around.top < 24) return around ? [around] : [];
    if (this.text.indexAt(span[0]) !== this.text.indexAt(span[1] - 1)) return [around];
    const element = elementOf(this.text.runs[this.text.indexAt(span[0])]);
    const rows = [...this.text.range(span).getClientRects()].map((row) => this.#seen(row, element));
    const [first, last] = [rows[0], rows.at(-1)];
    const broken = rows.length === 2 && first && last && last.right < first.left;
    return broken ? [first, last] : [around];
  }

  /** Whether a mouse event of the page is on a span's rectangle. */
  isAt(span, { pageX: x, pageY: y }) {
    const margin = 3 / this.scale;
    return this.pieces(span).some(
      ({ left, top, right, bottom }) =>
        left - margin <= x && x <= right + margin && top - margin <= y && y <= bottom + margin,
    );
  }

  /** The offset of the character under a mouse event of the page, or of the nearest one. */
  offsetAt({ clientX, clientY, pageX, pageY }) {
    const element = this.document.elementFromPoint(clientX, clientY);
    const image = this.text.runOf(element);
    if (image) return image.start;
    const caret = this.document.caretPositionFromPoint(clientX, clientY);
    const run = caret && this.text.runOf(caret.offsetNode);
    if (run?.node.data) {
      const after = this.text.offsetIn(run, caret.offset);
      for (const offset of [after, after - 1]) {
        const rect = run.start <= offset && offset < run.end && this.rect([offset, offset + 1]);
        if (rect && distance(rect, pageX, pageY) === 0) return offset;
      }
    }
    // A click beside a title is still in the title's element.
    const near = (element && this.#nearest(pageX, pageY, element)) ?? this.#nearest(pageX, pageY);
    if (!near) return null;
    const inRun = near === run && run.node.data;
    return inRun ? Math.min(this.text.offsetIn(run, caret.offset), run.end - 1) : near.start;
  }

  /** Whether other parts of the page lie over a span. That is known only of what is in view. */
  isCovered(span) {
    const ends = [span[0], span[1] - 1].map((offset) => this.text.indexAt(offset));
    return ends.every((index) => this.#covers(index).length > 0);
  }

  /** The nearest box around a span that can be seen, with its child on the way to the span. */
  placeOf(span) {
    let child = null;
    let box = elementOf(this.text.runs[this.#firstRun(span)]);
    for (; box; [child, box] = [box, box.parentElement]) {
      const rect = this.#seen(box.getBoundingClientRect(), box.parentElement);
      if (rect && rect.left < SCREEN_WIDTH && rect.bottom - rect.top > 8) return { ...rect, child };
    }
    return { left: 0, top: 0, right: 0, bottom: 0 };
  }

  /** Brings the start of a span into view, out of any carousel or box that hides it. */
  reveal(span) {
    if (!this.text?.runs.length) return;
    this.putBack();
    const index = this.#firstRun(span);
    const run = this.text.runs[index];
    const element = elementOf(run);
    if (!this.#runRect(index) || this.#runRect(index).clipped) {
      this.#visibility.bringOut(element);
      for (const box of this.#visibility.clippers(element))
        scrollWithin(box, this.text.rangeOfRun(run));
      this.#forget();
    }
    const { left, top, child } = this.#runRect(index) ? {} : this.placeOf(span);
    if (child) {
      const [from, { x, y }] = [child.getBoundingClientRect(), this.#scrolled()];
      this.#visibility.moveBy(child, left - x - from.left, top - y - from.top);
      this.#forget();
    }
    const start = [Math.max(span[0], run.start), Math.min(span[1], run.end)];
    this.#scrollTo(this.rect(start) ?? this.rect(span) ?? this.placeOf(span));
    if (!this.#covers(index).length) return;
    this.#visibility.uncover(element, this.#covers(index));
    this.#forget();
  }

  /** Shows the page as it was before `reveal` brought something out. */
  putBack() {
    if (this.text && this.#visibility.putBack()) this.#forget();
  }

  /** The index of a span's first run that has a box, or else of its very first. */
  #firstRun([start, end]) {
    const { runs } = this.text;
    const first = Math.max(0, this.text.indexAt(start));
    for (let index = first; runs[index]?.start < end; index++)
      if (elementOf(runs[index]).checkVisibility({ visibilityProperty: true })) return index;
    return first;
  }

  #scrollTo({ left, top, bottom }) {
    const { window, element, scale } = this;
    const isBelow = Math.min(bottom, top + 60) > this.view.bottom;
    if (top < this.view.top || isBelow)
      window.scrollTo({ top: top - window.innerHeight / 4, behavior: "instant" });
    if (left < window.scrollX || left + 60 > window.scrollX + window.innerWidth)
      window.scrollTo({ left: left - window.innerWidth / 4, behavior: "instant" });
    const x = (left - window.scrollX) * scale;
    if (x < element.scrollLeft || x + 120 > element.scrollLeft + element.clientWidth)
      element.scrollLeft = x - element.clientWidth / 4;
    this.#scroll = null;
  }

  #covers(index) {
    const rect = this.text.runs[index] && this.#runRect(index);
    const { x, y } = this.#scrolled();
    const middle = rect && Math.min((rect.top + rect.bottom) / 2, rect.top + 10) - y;
    if (!rect || middle < 0 || middle > this.window.innerHeight) return [];
    if (!this.#covered.has(index)) {
      const element = elementOf(this.text.runs[index]);
      this.#covered.set(
        index,
        this.#visibility.covers(element, (rect.left + rect.right) / 2 - x, middle),
      );
    }
    return this.#covered.get(index);
  }

  #fit() {
    const { clientWidth, offsetWidth, clientHeight } = this.element;
    if (!clientWidth) return;
    this.scale = Math.min(1, offsetWidth / SCREEN_WIDTH) * this.#zoom;
    this.element.style.setProperty("--scale", this.scale);
    this.element.style.setProperty("--width", `${SCREEN_WIDTH}px`);
    this.element.style.setProperty("--height", `${clientHeight}px`);
    if (this.text) this.#forget();
  }

  /** The page is a picture: its links and controls do nothing, and keys go to the screen. */
  #tame() {
    const { window, document } = this;
    for (const type of ["click", "auxclick", "mousedown", "dragstart", "submit"]) {
      window.addEventListener(type, (event) => event.preventDefault(), true);
    }
    window.addEventListener("mousedown", () => window.focus(), true);
    window.addEventListener("keydown", (event) => {
      if (!globalThis.dispatchEvent(new KeyboardEvent("keydown", event))) event.preventDefault();
    });
    const scrolled = (event) => {
      if (event.target === document) this.dispatchEvent(new Event("scroll"));
      else this.#forget();
    };
    window.addEventListener("scroll", scrolled, true);
    let hasPinnedParts;
    window.addEventListener("scrollend", () => {
      hasPinnedParts ??= PINNED.test(document.documentElement.innerHTML);
      if (hasPinnedParts) this.#forget();
      else this.dispatchEvent(new Event("scrollend"));
    });
    document.fonts.addEventListener("loadingdone", () => this.#forget());
  }

  #forget() {
    this.#scroll = null;
    this.#runRects = [];
    this.#spanRects.clear();
    this.#covered.clear();
    this.#visibility.forget();
    this.dispatchEvent(new Event("layout"));
  }

  #measure([start, end]) {
    const { runs } = this.text;
    let around = null;
    for (let index = Math.max(0, this.text.indexAt(start)); runs[index]?.start < end; index++) {
      const run = runs[index];
      if (run.end <= start) continue;
      let rect = this.#runRect(index);
      if (rect && !rect.standIn && (run.start < start || end < run.end)) {
        const part = [Math.max(start, run.start), Math.min(end, run.end)];
        rect = this.#seen(this.text.range(part).getBoundingClientRect(), elementOf(run));
      }
      if (rect) around = around ? union(around, rect) : rect;
    }
    return around;
  }

  #runRect(index) {
    if (this.#runRects[index] === undefined) {
      const run = this.text.runs[index];
      const element = elementOf(run);
      const whole = this.text.rangeOfRun(run).getBoundingClientRect();
      let rect = this.#seen(whole, element);
      if (rect)
        rect.clipped =
          rect.right - rect.left < whole.width - 2 || rect.bottom - rect.top < whole.height - 8;
      else if (run.node.data && element.childNodes.length === 1 && element.offsetHeight > 8) {
        // Text pushed aside in favour of a background picture.
        rect = this.#seen(element.getBoundingClientRect(), element.parentElement);
        if (rect) rect.standIn = true;
      }
      this.#runRects[index] = this.#visibility.isShown(element) ? rect : null;
    }
    return this.#runRects[index];
  }

  /** Asked of the browser once for each burst of measuring. */
  #scrolled() {
    if (!this.#scroll) queueMicrotask(() => (this.#scroll = null));
    return (this.#scroll ??= { x: this.window.scrollX, y: this.window.scrollY });
  }

  /** What shows of a rectangle of the window that lies in an element, as one of the page. */
  #seen(rect, element) {
    const { left, top, right, bottom } = this.#visibility.clip(rect, element) ?? {};
    const { x, y } = this.#scrolled();
    if (!(right + x > 0 && bottom + y > 0) || (right === left && bottom === top)) return null;
    return { left: Math.max(0, left + x), top: top + y, right: right + x, bottom: bottom + y };
  }

  #nearest(x, y, within) {
    let best = null;
    let least = Infinity;
    this.text.runs.forEach((run, index) => {
      const rect = (!within || within.contains(run.node)) && this.#runRect(index);
      const far = rect ? distance(rect, x, y) : Infinity;
      if (far < least) [best, least] = [run, far];
    });
    return best;
  }
}

/** Keeps frames of the same page at the same place. */
export function scrollTogether(frames) {
  for (const frame of frames) {
    frame.addEventListener("scroll", () => {
      if (!frame.text) return;
      const { scrollX: left, scrollY: top } = frame.window;
      // The echo of a scroll that was copied to this frame would hold the leader back.
      const isEcho = Math.abs(frame.copiedTop - top) < 1 && Math.abs(frame.copiedLeft - left) < 1;
      frame.copiedTop = NaN;
      if (isEcho) return;
      for (const other of frames.filter((other) => other !== frame && other.text)) {
        other.window.scrollTo({ left, top, behavior: "instant" });
        other.copiedTop = other.window.scrollY;
        other.copiedLeft = other.window.scrollX;
      }
    });
  }
}

const elementOf = ({ node }) => (node.data ? node.parentElement : node);

/** Scrolls a box, even one without scroll bars, so that a range in it shows. */
function scrollWithin(box, range) {
  const [inner, outer] = [range.getBoundingClientRect(), box.getBoundingClientRect()];
  const by = (start, end) =>
    outer[start] <= inner[start] && inner[end] <= outer[end] ? 0 : inner[start] - outer[start] - 8;
  box.scrollBy({ left: by("left", "right"), top: by("top", "bottom"), behavior: "instant" });
}

function union(a, b) {
  return {
    left: Math.min(a.left, b.left),
    top: Math.min(a.top, b.top),
    right: Math.max(a.right, b.right),
    bottom: Math.max(a.bottom, b.bottom),
  };
}

/** Sideways counts for less: a click beside a line means that line. */
function distance({ left, top, right, bottom }, x, y) {
  return Math.max(left - x, x - right, 0) / 40 + Math.max(top - y, y - bottom, 0);
}
