// Entry module: two answers side by side, and a key that steps through their differences.

import { button, fill, h, onKeys } from "./dom.js";
import { Panes } from "./panes.js";

// Each verdict has its own sign and border, so that colour is never the only clue.
const LOOKS = {
  Perfect: { tone: "green", line: "solid", sign: "✓", quiet: true },
  Hit: { tone: "green", line: "solid", sign: "✓", quiet: true },
  Fa: { tone: "red", line: "dashed", sign: "✕" },
  Miss: { tone: "violet", line: "double", sign: "○" },
  Parent: { tone: "amber", line: "dotted", sign: "↰", name: "Wrong parent" },
  "not scored": { tone: "grey", line: "dotted", sign: "–", name: "Not scored", quiet: true },
};

export default function start(root, first, { signal, send }) {
  const panes = new Panes();
  const bar = h(".bar");
  const detail = h(".detail", { ariaLive: "polite" });
  root.append(bar, detail, panes.element);
  let data;
  /** The index of the error in view; -1 before the first step. */
  let step;

  function open(changed) {
    const isFirst = !data;
    const samePage = data?.page === changed.page && data.layer === changed.layer;
    const place = isFirst ? placeInUrl() : samePage && data.errors[step]?.span;
    data = changed;
    step = place ? errorAt(data, place) : -1;
    show();
  }

  function move(by) {
    const count = data.errors.length;
    if (!count) return;
    step = step < 0 && by < 0 ? count - 1 : (step + by + count) % count;
    show();
  }

  function show() {
    const error = data.errors[step];
    const url = new URL(location);
    ["at", "to"].forEach((key, end) => {
      if (error) url.searchParams.set(key, error.span[end]);
      else url.searchParams.delete(key);
    });
    history.replaceState(history.state, "", url);
    const set = h("strong.set", null, data.split === "open" ? "Open set" : "Closed set");
    fill(bar, set, legend(data), h(".controls", null, controls()));
    fill(detail, error ? explanation(data, error, step) : hint(data));
    panes.show({
      dataset: data.dataset,
      page: data.page,
      panes: data.names.map((title, pane) => ({ title, marks: paintings(data, pane, error) })),
      reveal: error?.span,
    });
  }

  const turn = (by) => send({ turn: by });
  const fix = () => {
    if (data.withGold) send({ fix: data.errors[step]?.fix_at ?? 0 });
  };

  function zoom() {
    for (const { frame } of panes.panes) frame.zoom = frame.zoom === 1 ? 1 / frame.scale : 1;
    for (const { frame } of panes.panes) frame.element.scrollLeft = frame.element.scrollWidth / 5;
  }

  function controls() {
    const disabled = !data.errors.length;
    return [
      button("Previous error", "K", () => move(-1), { disabled }),
      button("Next error", "J", () => move(1), { disabled, className: "primary" }),
      data.withGold && button("Fix the gold", "F", fix),
      button("Zoom", "Z", zoom),
      button("Previous page", "P", () => turn(-1)),
      button("Next page", "N", () => turn(1)),
    ];
  }

  const keys = { j: () => move(1), k: () => move(-1), n: () => turn(1), p: () => turn(-1) };
  onKeys({ ...keys, f: fix, z: zoom }, signal);
  open(first);
  return open;
}

function placeInUrl() {
  const query = new URLSearchParams(location.search);
  return query.has("at") && [Number(query.get("at")), Number(query.get("to"))];
}

/** The error at a place or, if it has been put right since, the next one. */
function errorAt({ errors, marks }, [start, end]) {
  const tests = [
    ({ span }) => span[0] === start && span[1] === end,
    (error) => error.marks.some((index) => marks[index].spans.some((span) => span[0] === start)),
    ({ span }) => span[0] > start,
  ];
  return tests.map((test) => errors.findIndex(test)).find((index) => index >= 0) ?? -1;
}

function chip(verdict, text) {
  const { tone, line, sign, name = verdict } = LOOKS[verdict];
  return h(`span.chip.${tone}.${line}`, null, `${sign} ${text ?? name}`);
}

function legend({ layer, counts, errors }) {
  const parents = errors.filter(({ kind }) => kind === "wrong parent").length;
  const all = { [["headings", "content"].includes(layer) ? "Hit" : "Perfect"]: 0, Fa: 0, Miss: 0, ...counts };
  if (parents) all.Parent = parents;
  return Object.entries(all).map(([verdict, count]) =>
    chip(verdict, `${LOOKS[verdict].name ?? verdict} ${count}`),
  );
}

function hint({ errors, failure }) {
  if (failure) return h("span.problem.clipped", { role: "alert", title: failure }, failure);
  const text = errors.length
    ? `Press J to step through ${errors.length === 1 ? "the one error" : `the ${errors.length} errors`}.`
    : "No errors in this layer.";
  return h("span.faint", null, text);
}

function explanation({ marks, errors }, { kind, marks: involved, note }, step) {
  const sides = involved.map((index) => marks[index]);
  const reason = sides.find((mark) => mark.pane === 0)?.reason;
  const why = [note, reason && `Reason: ${reason}`].filter(Boolean).join(" ");
  return [
    h("strong", null, `${step + 1} of ${errors.length}: ${kind}`),
    kind !== "wrong parent" && chip(sides[0].verdict),
    h("span.clipped", { title: sides[0].text }, sides[0].text),
    why && h("span.faint.clipped", { title: why }, why),
  ];
}

function paintings({ marks, layer }, pane, error) {
  return marks.flatMap((mark, index) => {
    if (mark.pane !== pane) return [];
    const { tone, line, sign, name = mark.verdict, quiet } = LOOKS[mark.verdict];
    const current = error?.marks.includes(index);
    const label = quiet ? "" : current ? `${sign} ${name}` : sign;
    const shape = layer === "headings" && !quiet ? "fill" : "box";
    const wrong = new Set(mark.wrong_blocks.map(String));
    const painted = mark.spans.map((span, block) => ({
      span,
      tone,
      line,
      current,
      shape: current && wrong.has(String(span)) ? "fill" : shape,
      label: block === 0 ? label : "",
    }));
    if (current && mark.scope) painted.push({ span: mark.scope, tone, shape: "rail" });
    return painted;
  });
}
