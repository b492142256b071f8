// What the person is doing on the open page: the layer, the selection, and the edits they lead to.

import { get } from "./api.js";
import { holds, Marks, outerFirst, same, touches } from "./marks.js";
import { apiPath } from "./outbox.js";
import { lastAtMost } from "./page-text.js";

const NO_OFFERS = { ladder: [], proposals: [] };

class Lines {
  constructor(all) {
    this.all = all;
  }

  indexAt(offset) {
    return Math.max(
      0,
      lastAtMost(this.all, offset, (line) => line[0]),
    );
  }

  near(offset) {
    return this.all[this.indexAt(offset)] ?? null;
  }
}

/** Calls `screen.render()` after each change, `screen.drawPointer()` for the mouse alone. */
export class Editor {
  selection = null;
  /** The span of the mark that was selected last. It stays in hand while other lines are. */
  held = null;
  hovered = null;
  dragged = null;
  offers = NO_OFFERS;
  /** The index of the proposal that is shown on the page. */
  choice = 0;
  /** While the last edit marked the selection, another way to mark it replaces that edit. */
  tried = null;
  suggestions = [];
  /** Why the last edit was refused, or the like. It is shown until the next action. */
  message = null;
  #asking = Promise.resolve();

  constructor(screen, place, opened, layer) {
    Object.assign(this, { screen, place, opened, layer });
    this.lines = new Lines(opened.lines);
    this.marks = new Marks(place, opened.record, (refusal) => {
      if (refusal) this.tried = null;
      if (refusal) screen.say(refusal);
      if (!this.heldRow) this.held = this.targets()[0]?.span ?? null;
      this.suggest();
      screen.render();
    });
  }

  get rows() {
    return this.marks.view.rows[this.layer];
  }

  get state() {
    return this.marks.view.status[this.layer]?.state ?? "not started";
  }

  /** Proposals are drawn while the selection is unmarked, and not about to be a correction. */
  get previewing() {
    if (this.suggestions.some((row) => same(row.span, this.selection))) return false;
    return !this.tried && !this.opened.read_only && !this.targets().some((row) => this.#means(row));
  }

  #means(row) {
    return (
      this.layer === "headings" ||
      !holds(row.span, this.selection) ||
      same(row.span, this.selection)
    );
  }

  get heldRow() {
    return this.held && this.rows.find((row) => same(row.span, this.held));
  }

  /** The marks that a selection means: the one it is, those it holds, or the one it is in. */
  targets(span = this.selection, rows = this.rows) {
    const near = span ? rows.filter((row) => touches(row.span, span)) : [];
    const exact = near.filter((row) => same(row.span, span));
    const inside = near.filter((row) => holds(span, row.span));
    return exact.length ? exact : inside.length ? inside : near.slice(-1);
  }

  setLayer(layer) {
    if (!this.opened.layers.includes(layer)) return;
    Object.assign(this, { layer, held: null, suggestions: [] });
    this.suggest();
    this.select(this.selection);
  }

  select(span, { reveal = false } = {}) {
    Object.assign(this, { selection: span, dragged: null, tried: null, message: null, choice: 0 });
    this.held = span && (this.targets()[0]?.span ?? this.held);
    this.#ask();
    if (span && reveal) this.screen.frame.reveal(span);
    this.screen.render();
  }

  /** A click or a drag has ended. */
  pick(span, { quick }) {
    this.marks.stopwatch.tick();
    this.select(span);
    if (quick && this.screen.quick && !this.targets().length) {
      if (this.opened.proposing) this.markAlike();
      else this.mark();
    }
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

  previewEnd(end) {
    this.previewSelection(end > this.held?.[0] ? [this.held[0], end] : null);
  }

  moveLine(step, { extend = false } = {}) {
    const { all } = this.lines;
    if (!this.selection) return this.select(this.screen.firstInView(all), { reveal: true });
    const [start, end] = this.selection;
    const line = all[this.lines.indexAt(extend || step > 0 ? end - 1 : start) + step];
    if (!line || (extend && line[1] <= start)) return;
    this.select(extend ? [start, line[1]] : line);
    this.screen.frame.reveal(line);
  }

  moveCharacter(step) {
    const [start, end] = this.selection;
    if (start < end + step && end + step <= this.opened.text_length)
      this.select([start, end + step]);
  }

  /** To the next or previous mark or suggestion. */
  moveMark(step) {
    const here = { span: this.selection ?? [-1, -1] };
    const rows = [...this.rows, ...this.suggestions].sort(outerFirst);
    const beyond = rows.filter((row) => step * outerFirst(row, here) > 0);
    if (beyond.length) this.select(beyond.at(step > 0 ? 0 : -1).span, { reveal: true });
  }

  /** Along the element tree. */
  async grow(step) {
    await this.#asking;
    const here = this.selection;
    const others = this.offers.ladder.filter((span) => here && !same(span, here));
    const next =
      step > 0 ? others.find((s) => holds(s, here)) : others.findLast((s) => holds(here, s));
    if (next) this.select(next);
  }

  /** The repeat that a block marked now would join, by one of its rows. */
  get joining() {
    const held = this.tried?.held ?? this.held;
    const rows = this.tried?.rows ?? this.rows;
    const row = this.layer === "repeats" && rows.find((row) => same(row.span, held));
    const overlaps = (other) => other.repeat === row.repeat && touches(other.span, this.selection);
    return row && this.selection && !rows.some(overlaps) ? row : null;
  }

  mark({ kind = "title", alone = false } = {}) {
    const beside = alone ? null : this.joining;
    const edit = { do: "mark", span: this.selection, kind, beside: beside?.span };
    this.#try(edit, [this.selection], { item: kind === "item", repeat: beside?.repeat });
  }

  markAlike({ kind = this.tried?.edit.kind ?? "title", choice = this.choice } = {}) {
    const spans = this.offers.proposals[choice]?.spans ?? [this.selection];
    this.choice = choice;
    this.#try({ do: "markalike", span: this.selection, kind, choice }, spans, {
      item: kind === "item",
    });
  }

  showProposal(choice) {
    this.choice = choice % this.offers.proposals.length;
    this.screen.render();
  }

  nextProposal() {
    const marked = this.tried?.edit.do === "markalike";
    this.showProposal(this.choice + 1);
    if (marked) this.markAlike();
  }

  remove({ alike = false } = {}) {
    this.edit({ do: "remove", spans: this.targets().map((row) => row.span), alike });
  }

  removeAt(line) {
    const innermost = this.targets(line).at(-1);
    if (innermost) this.edit({ do: "remove", spans: [innermost.span] });
  }

  shiftLevel(by, { alike = false } = {}) {
    this.edit({ do: "shiftlevel", spans: this.targets().map((row) => row.span), by, alike });
  }

  /** Moves the end of the held heading's scope, or of the held block or segment. */
  moveEnd(end) {
    const row = this.heldRow;
    this.dragged = null;
    if (this.layer !== "headings") return this.#resize(row, [row.span[0], end]);
    this.edit({ do: "endscope", span: row.span, end }, [{ ...row, scope: [row.span[0], end] }]);
  }

  /** Ends here the scope of the heading in hand, or else of the one above. */
  endScope() {
    const above = this.rows.filter((row) => row.span[0] <= this.selection[0]);
    this.held = (above.find((row) => same(row.span, this.held)) ?? above.at(-1)).span;
    this.moveEnd(this.selection[1]);
  }

  /** Gives the selection's edges to the mark it overlaps. */
  fit() {
    const near = this.rows.filter((row) => touches(row.span, this.selection));
    this.#resize(near.find((row) => same(row.span, this.held)) ?? near[0], this.selection);
  }

  accept(rows) {
    const span = rows.length === 1 ? rows[0].span : null;
    this.suggestions = this.suggestions.filter((row) => !rows.includes(row));
    this.edit({ do: "accept", system: this.screen.system, span }, rows);
  }

  setState(state, reason) {
    this.edit({ do: "setstatus", state, reason });
  }

  edit(edit, preview) {
    if (this.opened.read_only) return this.screen.say("These marks are read-only.");
    Object.assign(this, { tried: null, message: null });
    this.marks.edit({ layer: this.layer, ...edit }, preview);
    this.#ask();
    this.screen.render();
  }

  undo({ redo = false } = {}) {
    if (redo) this.marks.redo();
    else this.marks.undo();
    this.select(this.selection);
  }

  /** Fetches what the chosen system suggests beyond the stored marks. */
  async suggest() {
    const { system } = this.screen;
    const { layer } = this;
    const mine = (this.suggesting = {});
    if (!system && !this.suggestions.length) return;
    let rows = [];
    try {
      if (system) rows = await this.#get("suggestions", { system, layer });
    } catch (error) {
      if (mine === this.suggesting) this.screen.say(error.message);
    }
    if (mine !== this.suggesting) return;
    this.suggestions = rows.map((row) => ({ ...row, suggested: true }));
    this.screen.render();
  }

  #resize(row, to) {
    if (to[0] >= to[1]) return this.screen.say("A mark cannot end before it starts.");
    this.held = this.selection = to;
    this.edit({ do: "resize", span: row.span, to }, [{ ...row, span: to }]);
  }

  #try(edit, spans, look) {
    if (this.opened.read_only) return this.edit(edit);
    if (this.tried) this.marks.undo();
    const { held, rows } = this.tried ?? this;
    const preview = spans.map((span) => ({ span, ...look }));
    const seen = this.suggestions.length ? this.screen.system : "";
    this.marks.edit({ layer: this.layer, seen, ...edit }, preview);
    this.tried = { edit, held, rows };
    this.held = spans.find((span) => touches(span, this.selection)) ?? spans[0];
    this.message = null;
    this.screen.render();
  }

  /** Proposals are for the marks as they are now, so the edits before now must be stored first. */
  #ask() {
    const { selection, layer } = this;
    const { outbox } = this.marks;
    const revision = outbox.head;
    this.offers = NO_OFFERS;
    if (!selection) return;
    const asking = (this.#asking = (async () => {
      await (outbox.edits.length && !outbox.problem ? outbox.flush() : null);
      if (asking !== this.#asking) return;
      const query = { layer, start: selection[0], end: selection[1], revision };
      const offers = await this.#get("offers", query).catch(() => NO_OFFERS);
      if (asking !== this.#asking || selection !== this.selection) return;
      this.offers = offers;
      this.screen.render();
    })());
  }

  #get(what, query) {
    return get(apiPath(this.place, what), { author: this.place.author, ...query });
  }
}
