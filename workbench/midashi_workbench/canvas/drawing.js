// How the editor's state looks on the page, as marks for the painter.

import { same } from "./marks.js";

const TONES = ["blue", "green", "violet", "teal", "pink"];

/** A row's colour and short name, on the page and in the outline. */
export function badge(row, layer) {
  if (row.suggested) {
    return { tone: "amber", label: `${badge({ ...row, suggested: false }, layer).label}?` };
  }
  const rank = (layer === "repeats" ? row.repeat : (row.block ?? row.level)) ?? 1;
  const tone = TONES[(rank - 1) % TONES.length];
  if (row.pending && !row.text) return { tone, label: "" };
  if (layer === "repeats")
    return { tone, label: row.block === 1 ? `R${row.repeat}` : `${row.block}` };
  if (layer === "segments") return { tone, label: `S${row.block}` };
  return { tone, label: row.item ? "•" : `H${row.scope ? row.level : ""}` };
}

export function rowMarks(rows, layer) {
  const marks = [];
  for (const row of rows) {
    const { span, depth, scope } = row;
    const look = { ...badge(row, layer), line: row.suggested ? "dotted" : "solid" };
    if (layer !== "headings") {
      marks.push({ span, shape: "box", depth, ...look });
      continue;
    }
    if (scope && !row.suggested && scope[1] > span[1]) {
      marks.push({ span: scope, shape: "rail", depth, tone: look.tone });
    }
    // A page can have hundreds of items, whose labels would hide it.
    marks.push(row.item ? { span, ...look, shape: "box", label: "" } : { span, ...look });
  }
  return marks;
}

/** Greys what a partial gold record leaves out. */
export function unlabelledMarks(scored, length) {
  const edges = [0, ...(scored ?? [[0, length]]).flat(), length];
  const gaps = [];
  for (let at = 0; at < edges.length; at += 2) {
    if (edges[at] < edges[at + 1]) gaps.push({ span: [edges[at], edges[at + 1]], shape: "veil" });
  }
  return gaps;
}

/** The proposal on offer, the mark in hand with its handle, and the selection. */
export function selectionMarks(editor) {
  const { layer, selection, heldRow: row } = editor;
  const shape = layer === "headings" ? "fill" : "box";
  const marks = [];
  if (editor.previewing) {
    const spans = editor.offers.proposals[editor.choice]?.spans ?? [];
    marks.push(...spans.map((span) => ({ span, shape, tone: "amber", line: "dashed" })));
  }
  if (row) {
    const look = { span: row.scope ?? row.span, tone: badge(row, layer).tone, depth: row.depth };
    marks.push({
      ...look,
      shape: "box",
      current: !row.scope,
      line: row.scope ? "dashed" : "solid",
    });
    if (!editor.opened.read_only) marks.push({ ...look, shape: "handle" });
  }
  if (selection) {
    const tone = same(selection, row?.span) ? badge(row, layer).tone : "grey";
    if (tone === "grey" || row.scope) marks.push({ span: selection, shape, tone, current: true });
  }
  return marks;
}

export function pointerMarks({ dragged, hovered }) {
  if (dragged) return [{ span: dragged, tone: "grey", current: true }];
  return hovered ? [{ span: hovered, tone: "grey", shape: "box", line: "dotted" }] : [];
}
