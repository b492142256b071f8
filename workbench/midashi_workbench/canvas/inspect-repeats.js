// The steps of the heading-hierarchy paper: lines, repeats with their alignment, and headings.

import { fill, h } from "./dom.js";

const TONES = ["blue", "green", "violet", "teal", "pink"];
const toneAt = (depth) => TONES[depth % TONES.length];

export const hint = (text) => h("p.faint", null, text);
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Rows come in batches that the browser lays out only when they are in view. */
export function grid(className, names, rows) {
  const batches = [];
  for (let first = 0; first < rows.length; first += 50) {
    batches.push(h(".batch", { role: "rowgroup" }, rows.slice(first, first + 50)));
  }
  const head = h(".row.head", { role: "row" }, names.map((name) => h("", { role: "columnheader" }, name)));
  return h(".scroller", { tabIndex: 0 }, h(`.grid.${className}`, { role: "table" }, head, batches));
}

export function row(...cells) {
  const cell = (content) => h("", { role: "cell", title: content.tagName ? "" : content }, content);
  return h(".row", { role: "row" }, cells.map(cell));
}

export function linesStep({ attributes, lines }) {
  const shown = (value) =>
    /^#[0-9a-f]{6}$/.test(value) ? h("span.swatch", { style: `--color: ${value}` }, value) : value;
  const items = lines.map(({ span, label, text, values }, index) => ({
    span,
    element: row(index + 1, h("b", null, label), text || "(image)", ...values.map(shown)),
  }));
  const names = ["Line", "Label", "Text", ...attributes];
  return {
    items,
    marks: lines.map(({ span, label }) =>
      /^\d/.test(label) ? { span, label, shape: "box", tone: toneAt(label) } : { span, shape: "box", tone: "grey" },
    ),
    content: [
      hint("Lines equal from Size to Number share a label. T is a data table, S a separator, and N a line between separators."),
      grid("lines", names, items.map((item) => item.element)),
    ],
  };
}

export function repeatsStep({ lines, repeats }, screen) {
  const items = lines.map(({ span, label, text }, index) => ({
    span,
    element: h("span.label", { title: `Line ${index + 1}: ${text}`, hidden: !label }, label),
  }));
  const blocks = repeats.flatMap((repeat) => repeat.lines);
  const deepest = repeats.reduce((most, { depth }) => Math.max(most, depth), 0);
  const comparison = new Comparison(screen, lines);

  /** The block that opens at a line, or else its candidate: up to the next line of its label. */
  const blockAt = (start) => {
    const next = lines.findIndex(({ label }, index) => index > start && label === lines[start].label);
    return blocks.find(([first]) => first === start) ?? [start, next < 0 ? start + 1 : next];
  };
  const chosen = (index, { shiftKey }) => {
    const [a] = comparison.blocks ?? [];
    if (shiftKey && a) return comparison.show([a, blockAt(index)]);
    const block = blockAt(index);
    const siblings = repeats.find((repeat) => repeat.lines.includes(block))?.lines;
    const place = siblings?.indexOf(block);
    const other = siblings ? (siblings[place + 1] ?? siblings[place - 1]) : lines[block[1]] && blockAt(block[1]);
    return comparison.show([block, other ?? block]);
  };
  comparison.show(screen.memory.blocks ?? repeats[0]?.lines.slice(0, 2));

  const summary = `${counted(repeats.length, "repeat")} of ${counted(blocks.length, "block")}.`;
  return {
    items,
    chosen,
    marks: repeats.flatMap(({ spans, depth }) =>
      spans.map((span, block) => ({
        span,
        shape: "box",
        tone: toneAt(depth),
        depth: Math.min(3, deepest - depth),
        label: block ? "" : `${spans.length}×`,
      })),
    ),
    content: [
      hint(`${summary} Click a label or a line to align its block with the next; Shift-click to choose B.`),
      h(".scroller.string", null, labelString(items, repeats)),
      comparison.element,
    ],
  };
}

/** The labels in order, inside a box for each repeat and each of its blocks. */
function labelString(items, repeats) {
  const opening = Map.groupBy(
    repeats
      .toSorted((a, b) => a.depth - b.depth)
      .flatMap(({ lines, depth, reason }) => [
        { lines: [lines[0][0], lines.at(-1)[1]], element: h(`span.repeat.${toneAt(depth)}`, { title: reason, style: `--depth: ${depth}` }) },
        ...lines.map((block) => ({ lines: block, element: h("span.block") })),
      ]),
    (box) => box.lines[0],
  );
  const around = [{ lines: [0, Infinity], element: h("") }];
  items.forEach(({ element }, line) => {
    while (around.at(-1).lines[1] <= line) around.pop();
    around.at(-1).element.append(h("wbr"));
    for (const box of opening.get(line) ?? []) {
      around.at(-1).element.append(box.element);
      around.push(box);
    }
    around.at(-1).element.append(element);
  });
  return around[0].element;
}

/** Two blocks, as half-open ranges of lines, and their alignment. */
class Comparison {
  #fields = ["A from", "A to", "B from", "B to"].map((name) =>
    h("input", { type: "number", min: 1, ariaLabel: `${name} line`, oninput: () => this.#typed() }),
  );
  #verdict = h("output");
  #why = h("p.why");
  #columns = h(".columns");
  element = h(".comparison", { hidden: true });

  constructor(screen, lines) {
    this.screen = screen;
    this.lines = lines;
    const [a1, a2, b1, b2] = this.#fields;
    const bar = h(".bar", null, h("b", null, "A"), "lines", a1, "–", a2, h("b", null, "B"), b1, "–", b2);
    bar.append(h(".spacer"), this.#verdict);
    fill(this.element, bar, this.#why, this.#columns);
  }

  get blocks() {
    return this.screen.memory.blocks;
  }

  show(blocks) {
    if (!blocks) return;
    blocks.flatMap(([first, end]) => [first + 1, end]).forEach((n, i) => (this.#fields[i].value = n));
    this.#align(blocks);
  }

  #typed() {
    const [a1, a2, b1, b2] = this.#fields.map((field) => field.valueAsNumber);
    if ([a1, a2, b1, b2].every(Number.isInteger)) this.#align([[a1 - 1, a2], [b1 - 1, b2]]);
  }

  async #align(blocks) {
    this.screen.memory.blocks = blocks;
    this.element.hidden = false;
    const answer = await this.screen.ask("alignment", { a: blocks[0], b: blocks[1] }).catch((error) => error);
    if (blocks !== this.blocks || !this.element.isConnected) return;
    fill(this.#why, answer.why && `They form no repeat. ${answer.why}`);
    if (answer instanceof Error) {
      this.#verdict.replaceChildren();
      fill(this.#columns, hint(answer.message));
      return;
    }
    const { score, alike, columns } = answer;
    this.#verdict.className = alike ? "green" : "red";
    fill(this.#verdict, `Score ${score.toFixed(2)}: ${alike ? "alike" : "not alike"}`);
    fill(this.#columns, column(["A", "B"], "penalty", ""), columns.slice(0, 500).map(alignedPair));
    const span = ([first, end]) => [this.lines[first].span[0], this.lines[end - 1].span[1]];
    this.screen.highlight(blocks.map((lines, n) => ({ span: span(lines), tone: "amber", label: "AB"[n] })));
  }
}

function column([a, b], penalty, why) {
  const cells = [h("b", null, a || "–"), h("b", null, b || "–"), h("", null, penalty), h(".faint", null, why)];
  return h(".column", null, cells);
}

function alignedPair({ labels, penalty, differences }) {
  const why = labels.includes("") ? "gap" : differences.join(", ").toLowerCase();
  const element = column(labels, +penalty.toFixed(2), why);
  element.classList.toggle("differs", penalty < 0);
  return element;
}

export function headingsStep({ headings }, screen) {
  const items = headings.map(({ span, text, kind, level, line, scope_end, local_end, rules, corrections }) => {
    const title = h(kind === "title" ? "b" : "span", { style: `margin-left: ${Math.min(level - 1, 8) * 9}px` }, text || "(image)");
    const was = local_end && local_end !== scope_end ? `, was to ${local_end}` : "";
    const why = h("", null, rules.join(", "), corrections.map((each) => h(".correction", null, each)));
    return { span, element: row(title, kind, `${line + 1}–${scope_end}${was}`, why) };
  });
  const moved = headings.filter(({ corrections }) => corrections.length).length;
  return {
    items,
    marks: headings.flatMap(({ span, scope, kind, corrections }) => {
      const tone = corrections.length ? "violet" : kind === "title" ? "blue" : "teal";
      const rail = scope[1] > span[1] ? [{ span: scope, tone, shape: "rail" }] : [];
      return [{ span, tone, line: corrections.length ? "dashed" : "solid" }, ...rail];
    }),
    chosen(index) {
      const { scope, local_scope: before } = headings[index];
      const marks = [{ span: scope, tone: "amber", shape: "box", label: "scope" }];
      if (before && before[1] !== scope[1]) marks.unshift({ span: before, tone: "grey", shape: "box", line: "dashed", depth: 2 });
      screen.highlight(marks);
    },
    content: [
      hint(`${counted(headings.length, "heading")}, ${moved} corrected by repeats (dashed). Choose one to see its scope, and in grey what it was.`),
      grid("headings", ["Heading", "Kind", "Scope (lines)", "Rules and correction"], items.map((item) => item.element)),
    ],
  };
}
