// Entry module: one page in one or more panes that scroll together, each with its own marks.

import { fill, h } from "./dom.js";
import { Frame, scrollTogether } from "./frame.js";
import { Painter } from "./painter.js";

/** `show({dataset, page, panes: [{title, marks}], reveal})` loads the page only if it changed. */
export class Panes {
  element = h(".panes");
  /** Each is `{title, frame, painter}`. */
  panes = [];
  #shown = "";
  #opened = null;

  async show({ dataset, page, panes, reveal }) {
    const shown = JSON.stringify([dataset, page, panes.length]);
    if (shown !== this.#shown) {
      this.#shown = shown;
      this.#opened = this.#open(dataset, page, panes.length);
    }
    panes.forEach(({ title, marks }, index) => {
      const pane = this.panes[index];
      fill(pane.title, title).hidden = !title;
      pane.painter.paint(marks);
    });
    await this.#opened;
    if (reveal) this.reveal(reveal);
  }

  reveal(span) {
    for (const { frame } of this.panes) frame.reveal(span);
  }

  async #open(dataset, page, count) {
    this.panes = Array.from({ length: count }, () => {
      const frame = new Frame();
      return { title: h("strong.clipped"), frame, painter: new Painter(frame) };
    });
    fill(
      this.element,
      this.panes.map(({ title, frame }) => h(".pane", null, title, frame.element)),
    );
    const frames = this.panes.map((pane) => pane.frame);
    scrollTogether(frames);
    try {
      await Promise.all(frames.map((frame) => frame.open(dataset, page)));
    } catch (error) {
      fill(this.element, h(".pane", null, h(".problem", { role: "alert" }, error.message)));
    }
  }
}

export default function start(root, data) {
  const panes = new Panes();
  root.append(panes.element);
  panes.show(data);
  return (changed) => panes.show(changed);
}
