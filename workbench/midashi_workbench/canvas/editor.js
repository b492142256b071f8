// The open page: its layer, its selection, what is proposed for that, and the edits on their way.

import { get } from "./api.js";
import { Marks, withRows } from "./marks.js";
import { apiPath } from "./outbox.js";
import { Selection } from "./selection.js";
import { holds, Lines, same } from "./spans.js";

/** Calls `screen.render()` after each change, `screen.drawPointer()` for the mouse alone. */
export class Editor {
  selection = new Selection(() => this.rows);
  hovered = null;
  dragged = null;
  /** For the selected text: `{ladder, proposals, problem}`, or null until `asking` resolves. */
  offers = null;
  asking = Promise.resolve();
  /** The index of the proposal that is shown on the page. */
  choice = 0;
  /** While the last edit marked the selected text, `{spans, kind}`: a proposal can replace it. */
  justMarked = null;
  #wantsPreview = false;

  constructor(screen, place, opened, layer) {
    Object.assign(this, { screen, place, opened, layer });
    this.lines = new Lines(opened.lines);
    this.marks = new Marks(place, opened.record, (surprise) => {
      if (surprise) this.changed();
      screen.render();
    });
  }

  /** The layer's marks and suggestions, in page order. */
  get rows() {
    return this.marks.view.rows[this.layer];
  }

  get state() {
    return this.marks.view.status[this.layer]?.state ?? "not started";
  }

  /** The unchecked suggestions, the least sure first. A repeat is there by its first block. */
  get suggestions() {
    const firsts = this.rows.filter((row) => row.suggested && !(row.repeat && row.block > 1));
    return firsts.sort((a, b) => (a.confidence ?? 1) - (b.confidence ?? 1));
  }

  /** The lines that are in no segment, once there is one, but for those that partial gold omits. */
  get uncovered() {
    const spans = this.layer === "segments" ? this.rows.map((row) => row.span) : [];
    if (!spans.length) return [];
    const scored = this.marks.record.scored.segments;
    const omitted = new Set(scored && this.lines.uncovered(scored));
    return this.lines.uncovered(spans).filter((line) => !omitted.has(line));
  }

  /** One selected line stands for a segment that is to start there. */
  get isOnSectionTitle() {
    const { span } = this.selection;
    return this.layer === "segments" && Boolean(span) && this.lines.in(span).length === 1;
  }

  /** Proposals are drawn on request, and while the selected text is not that of a mark. */
  get previewing() {
    if (this.justMarked || this.opened.read_only) return false;
    const { span, touched } = this.selection;
    const isInside = this.isOnSectionTitle && touched.every((row) => row.span[0] < span[0]);
    return this.#wantsPreview || isInside || !touched.length;
  }

  /** A row, or all the blocks of its repeat. */
  whole(row) {
    return row.repeat ? this.rows.filter((other) => other.repeat === row.repeat) : [row];
  }

  /** The first words of a row or a span. */
  quote(what) {
    const { span = what, text } = what;
    const letters = [...(text || (this.screen.frame.text?.opening(span, 25) ?? ""))];
    return letters.slice(0, 24).join("") + (letters.length > 24 ? "…" : "");
  }

  setLayer(layer) {
    const { span } = this.selection;
    this.layer = layer;
    this.selection.clear();
    this.selectText(span);
  }

  selectText(span, reveal = null) {
    if (span) this.selection.selectText(span);
    else this.selection.clear();
    if (!span) this.screen.frame.putBack();
    this.changed(reveal);
  }

  selectMark(span) {
    this.selection.selectMark(span);
    this.changed(span);
  }

  /** After a change of the selection or of the marks, what was offered no longer holds. */
  changed(reveal = null) {
    Object.assign(this, { dragged: null, justMarked: null, choice: 0 });
    this.#wantsPreview = false;
    this.ask();
    if (reveal) this.screen.frame.reveal(reveal);
    this.screen.render();
  }

  moveLine(step, { extend = false } = {}) {
    const { all } = this.lines;
    const { span } = this.selection;
    const at = span && this.lines.indexAt(extend || step > 0 ? span[1] - 1 : span[0]);
    const line = span ? all[at + step] : this.screen.firstInView(all);
    if (!line || (span && extend && line[1] <= span[0])) return;
    this.selectText(span && extend ? [span[0], line[1]] : line, line);
  }

  /** The element around the selected text, or with a `step` of -1 the one inside it. */
  rung(step) {
    const { span } = this.selection;
    const others = this.offers.ladder.filter((other) => !same(other, span));
    return step > 0 ? others.find((s) => holds(s, span)) : others.findLast((s) => holds(span, s));
  }

  /** Selects the least sure suggestion, or the next after one. */
  nextSuggestion(after = null) {
    const { suggestions } = this;
    const at = after ? suggestions.indexOf(this.whole(after)[0]) : -1;
    if (suggestions.length) this.selectMark(suggestions[(at + 1) % suggestions.length].span);
  }

  showProposal(choice) {
    this.choice = choice;
    this.#wantsPreview = true;
    this.screen.render();
  }

  hover(line) {
    if (line === this.hovered) return;
    this.hovered = line;
    this.screen.drawPointer();
  }

  previewSelection(span) {
    this.dragged = span;
    this.screen.drawPointer();
  }

  /**
   * Carries out a command's plan. `edit` goes to the server, and until it answers the page shows
   * `preview`, or else the rows `added` and the spans `gone`. `select` is the mark to select.
   */
  apply({ name, edit, preview, gone, added, select, justMarked }) {
    const { layer, marks, selection } = this;
    const { system, layers } = marks.record.suggestions;
    const about = { name, layer, selection: selection.state };
    const seen = layers.includes(layer) ? system : "";
    marks.edit({ layer, seen, ...edit }, preview ?? withRows(layer, { gone, added }), about);
    if (select) selection.selectMark(select, selection.span ?? select);
    if (!justMarked) return this.changed();
    Object.assign(this, { justMarked, choice: Math.max(0, justMarked.choice) });
    this.screen.render();
  }

  /** Undo or redo, which shows the layer and the place where it acts. */
  revert(from, to) {
    const { layer, selection } = from.at(-1).about;
    this.marks.revert(from, to);
    this.layer = layer;
    this.selection.restore(selection);
    this.changed(selection.span);
  }

  /** Proposals are for the marks as they are now, so the edits before now must be stored first. */
  ask() {
    const { layer, place } = this;
    const { span } = this.selection;
    const { outbox } = this.marks;
    this.offers = null;
    if (!span) return void (this.asking = Promise.resolve());
    const query = { author: place.author, layer, start: span[0], end: span[1] };
    query.revision = outbox.head;
    const asking = (this.asking = (async () => {
      await (outbox.edits.length && !outbox.problem ? outbox.flush() : null);
      if (asking !== this.asking) return;
      const failed = (error) => ({ ladder: [], proposals: [], problem: error.message });
      const offers = await get(apiPath(place, "offers"), query).catch(failed);
      if (asking !== this.asking) return;
      this.offers = offers;
      this.screen.render();
    })());
  }
}
