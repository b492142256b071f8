// One author's marks on the open page: what the server last said, plus the edits on their way.

import { Outbox, samePlace, unsaved } from "./outbox.js";

const REMEMBERED_RECORDS = 20;
const IDLE_SECONDS = 60;

export const same = (a, b) => a?.[0] === b?.[0] && a?.[1] === b?.[1];
export const holds = (outer, inner) => outer[0] <= inner[0] && inner[1] <= outer[1];
export const touches = (a, b) => a[0] < b[1] && b[0] < a[1];
export const outerFirst = ({ span: a }, { span: b }) => a[0] - b[0] || b[1] - a[1];

/** Time at work: pauses of over a minute between keys, clicks and scrolls count as one minute. */
export class Stopwatch {
  #seconds = 0;
  #last = performance.now();

  tick() {
    const now = performance.now();
    this.#seconds += Math.min((now - this.#last) / 1000, IDLE_SECONDS);
    this.#last = now;
  }

  take() {
    this.tick();
    const seconds = this.#seconds;
    this.#seconds = 0;
    return seconds;
  }
}

/** Undo and redo are lists of revisions to go back to; the server has them all. */
export class Marks {
  stopwatch = new Stopwatch();
  undone = [];
  done = [];
  #records = new Map();
  #previews = new WeakMap();
  #view = null;

  /** `onchange(refusal)` is called when the server has answered. */
  constructor(place, record, onchange) {
    this.record = record;
    this.outbox =
      [...unsaved].find((outbox) => samePlace(outbox.place, place)) ??
      new Outbox(place, record.revision);
    this.outbox.onanswer = (answer) => onchange(this.#take(answer));
  }

  /** The record as it will probably be. Rows that the server has not seen are `pending`. */
  get view() {
    this.#view ??= this.outbox.edits.reduce((view, edit) => this.#foresee(view, edit), this.record);
    return this.#view;
  }

  /** `preview` has the rows that the edit is expected to add. */
  edit(edit, preview = []) {
    if (edit.do !== "setnote") {
      this.done.push(this.outbox.head);
      this.undone = [];
    }
    this.#send(edit, preview);
  }

  undo() {
    this.#goBack(this.done, this.undone);
  }

  redo() {
    this.#goBack(this.undone, this.done);
  }

  /** Takes a record read from disk, unless edits are waiting. Says whether it was news. */
  refresh(record) {
    if (this.outbox.edits.length || record.revision <= this.outbox.base) return false;
    this.outbox.base = record.revision;
    this.#take({ record, refusals: {}, fresh: true });
    return true;
  }

  #goBack(from, to) {
    if (!from.length) return;
    to.push(this.outbox.head);
    this.#send({ do: "restore", revision: from.pop() });
  }

  #send(edit, preview) {
    const timed = { ...edit, seconds: this.stopwatch.take() };
    this.#previews.set(timed, preview);
    this.#view = this.#foresee(this.view, timed);
    this.outbox.add(timed);
  }

  #take({ record, refusals, fresh }) {
    if (fresh) [this.done, this.undone] = [[], []];
    this.#records.set(this.record.revision, this.record);
    this.#records.delete([...this.#records.keys()].at(-REMEMBERED_RECORDS));
    this.record = record;
    this.#view = null;
    this.done = this.done.filter((revision) => !(revision + 1 in refusals));
    return Object.values(refusals).at(-1);
  }

  #foresee(view, edit) {
    const { layer } = edit;
    if (edit.do === "restore")
      return { ...(this.#records.get(edit.revision) ?? view), note: view.note };
    if (edit.do === "setnote") return { ...view, note: edit.note };
    if (edit.do === "setstatus") return { ...view, status: { ...view.status, [layer]: edit } };
    const added = (this.#previews.get(edit) ?? []).map((row) => ({ ...row, pending: true }));
    const gone = { remove: edit.spans, resize: [edit.span] }[edit.do] ?? [];
    const replaced = new Set([...gone, ...added.map((row) => row.span)].map(String));
    const kept = view.rows[layer].filter((row) => !replaced.has(String(row.span)));
    return { ...view, rows: { ...view.rows, [layer]: [...kept, ...added].sort(outerFirst) } };
  }
}
