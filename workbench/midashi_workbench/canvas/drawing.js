// How the editor's state looks on the page, as marks for the painter.

import { dragTargets } from "./plans.js";
import { same } from "./spans.js";

const TONES = ["blue", "green", "violet", "teal", "pink"];

/** A row's colour and short name. A block is named with its repeat if `full`, or if it is first. */
export function badge(row, layer, { full = false } = {}) {
  if (row.suggested) {
    const { label } = badge({ ...row, suggested: false }, layer, { full });
    return { tone: "amber", label: `${label}?` };
  }
  const rank = { headings: row.level, repeats: row.repeat, segments: row.block }[layer] ?? 1;
  const tone = TONES[(rank - 1) % TONES.length];
  const block = row.block ?? "";
  const shift = (row.shifted > 0 ? "→" : "←").repeat(Math.abs(row.shifted ?? 0));
  const labels = {
    headings: (row.item ? "•" : `H${(row.scope && row.level) || ""}`) + shift,
    repeats: full ? `R${row.repeat}·${block}` : block > 1 ? `${block}` : `R${row.repeat}`,
    segments: `S${block}`,
    content: `C${block}`,
  };
  return { tone, label: labels[layer] };
}

export function rowMarks(rows, layer) {
  return rows.flatMap((row) => {
    const { span, depth, scope } = row;
    const look = { ...badge(row, layer), line: row.suggested ? "dotted" : "solid" };
    if (layer !== "headings") return [{ span, shape: "box", depth, ...look }];
    const hasRail = scope && !row.suggested && scope[1] > span[1];
    return [
      ...(hasRail ? [{ span: scope, shape: "rail", depth, tone: look.tone }] : []),
      // A page can have hundreds of items, whose labels would hide it.
      row.item ? { span, ...look, shape: "box", label: "" } : { span, ...look },
    ];
  });
}

/** Hatches what a partial gold record leaves out, and what the segments leave uncovered. */
export function veilMarks(editor) {
  const { text_length: length } = editor.opened;
  const edges = [0, ...(editor.marks.record.scored[editor.layer] ?? [[0, length]]).flat(), length];
  const veils = editor.uncovered.map((span) => ({ span, shape: "veil", tone: "red" }));
  for (let at = 0; at < edges.length; at += 2) {
    const span = [edges[at], edges[at + 1]];
    if (span[0] < span[1]) veils.push({ span, shape: "veil", tone: "grey" });
  }
  return veils;
}

/** The proposal on offer, the selected mark with its repeat and handle, and the selected text. */
export function selectionMarks(editor) {
  const { layer, offers } = editor;
  const { span, mark } = editor.selection;
  const shape = layer === "headings" ? "fill" : "box";
  const proposed = (editor.previewing && offers?.proposals[editor.choice]?.spans) || [];
  const marks = proposed.map((span) => ({ span, shape, tone: "amber", line: "dashed" }));
  marks.push(...dragTargets(editor).map(({ span }) => ({ span, tone: "grey" })));
  if (mark) {
    const look = { tone: badge(mark, layer).tone, depth: layer === "headings" ? 0 : mark.depth };
    const reach = { ...look, span: mark.scope ?? mark.span, depth: mark.depth };
    if (mark.repeat) marks.push(...editor.whole(mark).map(({ span }) => ({ ...look, span })));
    if (mark.scope) marks.push({ ...reach, shape: "box", line: "dashed" });
    marks.push({ ...look, span: mark.span, shape: "selected", current: true });
    if (!editor.opened.read_only) marks.push({ ...reach, shape: "handle" });
  }
  if (span && !same(span, mark?.span)) marks.push({ span, shape: "cursor", tone: "grey" });
  return marks;
}

export function pointerMarks({ dragged, hovered }) {
  if (dragged) return [{ span: dragged, shape: "cursor", tone: "grey" }];
  return hovered ? [{ span: hovered, tone: "grey", shape: "box", line: "dotted" }] : [];
}
