// One author's marks on the open page: what the server last said, plus the edits on their way.

import { get } from "./api.js";
import { apiPath, Outbox, samePlace, unsaved } from "./outbox.js";
import { outerFirst } from "./spans.js";

const IDLE_SECONDS = 60;

/** For each waiting edit, a function from the view before it to the view after. */
const previews = new WeakMap();

/** Time at work: pauses of over a minute between keys, clicks and scrolls count as one minute. */
class Stopwatch {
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

/** A preview in which some spans go and some rows come, or replace those of their span. */
export const withRows =
  (layer, { gone = [], added = [] }) =>
  (view) => {
    const replaced = new Set([...gone, ...added.map((row) => row.span)].map(String));
    const kept = view.rows[layer].filter((row) => !replaced.has(String(row.span)));
    const rows = [...kept, ...added.map((row) => ({ ...row, pending: true }))];
    return { ...view, rows: { ...view.rows, [layer]: rows.sort(outerFirst) } };
  };

/** Only the server changes marks. The browser shows what it said, and sketches what it will say. */
export class Marks {
  stopwatch = new Stopwatch();
  /** What undo and redo would take back, last first: each `{revision, before, about}`. */
  done = [];
  undone = [];
  /** The system whose suggestions are wanted. `refresh` fetches them. */
  system = "";
  #reading = new Map();
  #view = null;
  #onchange;

  /** `onchange(surprise)` gets each new record: a surprise after a refusal or another tab's edit. */
  constructor(place, record, onchange) {
    this.record = record;
    this.#onchange = onchange;
    this.outbox =
      [...unsaved].find((outbox) => samePlace(outbox.place, place)) ??
      new Outbox(place, record.revision);
    this.outbox.system = "";
    this.outbox.onanswer = (answer) => this.#take(answer);
  }

  /** The record as it will probably be. Rows that the server has not seen are `pending`. */
  get view() {
    const foresee = (view, edit) => previews.get(edit)?.(view) ?? view;
    return (this.#view ??= this.outbox.edits.reduce(foresee, this.record));
  }

  /** `about` comes back when the edit is undone. */
  edit(edit, preview, about) {
    this.undone = [];
    this.done.push(this.#send(edit, preview, about));
  }

  setNote(note) {
    this.#send({ do: "setnote", note, was: this.view.note }, (view) => ({ ...view, note }));
  }

  /** Takes back the last step of one list, `done` or `undone`, and notes that in the other. */
  revert(from, to) {
    const { revision, before, about } = from.pop();
    const preview = (view) => ({ ...view, rows: before.rows, status: before.status });
    to.push(this.#send({ do: "revert", revision }, preview, about));
  }

  /** Reads the record again, if the disk or the system whose suggestions are wanted has changed. */
  refresh() {
    const { system } = this;
    // One at a time for each system, so that a slow or paid one is not asked twice.
    const read = () => this.#read();
    const reading = (this.#reading.get(system) ?? Promise.resolve()).then(read, read);
    this.#reading.set(system, reading);
    return reading;
  }

  async #read() {
    const { outbox, record, system } = this;
    if (outbox.edits.length) return;
    const isNew = system !== record.suggestions.system;
    const query = { author: outbox.place.author, system, revision: isNew ? -1 : record.revision };
    // A language model may take minutes over its first answer.
    const read = await get(apiPath(outbox.place, "record"), query, isNew ? { signal: null } : {});
    if (!read || record !== this.record || outbox.edits.length || system !== this.system) return;
    outbox.system = system;
    outbox.startFrom(read);
    this.#take({ record: read, foreign: read.revision !== record.revision });
  }

  #send(edit, preview, about) {
    const before = this.view;
    const timed = { ...edit, seconds: this.stopwatch.take() };
    previews.set(timed, preview);
    this.#view = preview(before);
    this.outbox.add(timed);
    return { revision: this.outbox.head, before, about };
  }

  #take({ record, refusals = {}, renumber = (revision) => revision, foreign = false }) {
    this.record = record;
    this.#view = null;
    for (const list of ["done", "undone"]) {
      this[list] = this[list]
        .map((step) => ({ ...step, revision: renumber(step.revision) }))
        .filter(({ revision }) => revision && !(revision in refusals));
    }
    this.#onchange(foreign || Object.keys(refusals).length > 0);
  }
}
