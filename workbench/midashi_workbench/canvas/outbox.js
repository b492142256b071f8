// Gets edits to disk: numbered, one batch in flight, kept in the browser until acknowledged.

import { get, pathOf, post } from "./api.js";

const RETRY_MS = 1000;
const TYPING_PAUSE_MS = 600;
const randomId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

/** Held while this tab lives, so that other tabs leave its edits alone. */
const THIS_TAB = randomId();
navigator.locks?.request(THIS_TAB, () => new Promise(() => {}));

/** Those with edits that are not on disk yet. They outlive the page and screen they came from. */
export const unsaved = new Set();
/** Has a "change" event when sending fails, and one with `{place, refusals}` for each answer. */
export const outboxes = new EventTarget();
/** Has a "message" event when another tab of this browser has stored edits. */
export const otherTabs = new BroadcastChannel("midashi-edits");

export const apiPath = ({ dataset, page }, ...rest) =>
  pathOf("api", "annotate", dataset, page, ...rest);
export const samePlace = (a, b) => ["dataset", "page", "author"].every((key) => a[key] === b[key]);

/** The edits to one author's marks on one page. The nth of `edits` makes revision `base + n`. */
export class Outbox {
  /** An `ApiError` while sending fails. With status 409 it waits for `resolve`. */
  problem = null;
  /** Called with the server's `{record, refusals}`. */
  onanswer = () => {};
  /** The system whose suggestions the answers are to include. */
  system = "";
  #sending = null;
  /** How many of `edits` the server may have seen. */
  #sent;
  #timer = 0;

  /** `place` is `{owner, dataset, page, author, text_sha256}`. */
  constructor(place, base, edits = [], id = randomId()) {
    Object.assign(this, { place, base, edits, id });
    this.#sent = edits.length;
  }

  /** The revision that the last edit makes. */
  get head() {
    return this.base + this.edits.length;
  }

  add(edit) {
    // A note is sent when typing pauses, so that each letter is not a revision.
    const typing = edit.do === "setnote";
    if (typing && this.edits.length > this.#sent && this.edits.at(-1).do === "setnote") {
      const { seconds, was } = this.edits.pop();
      Object.assign(edit, { seconds: seconds + edit.seconds, was });
    }
    this.edits.push(edit);
    this.#keep();
    if (this.problem) return;
    clearTimeout(this.#timer);
    if (typing) this.#timer = setTimeout(() => this.flush(), TYPING_PAUSE_MS);
    else this.flush();
  }

  /** Resolves once all is saved, or sending has failed. */
  flush() {
    this.#sending ??= this.#sendAll().finally(() => (this.#sending = null));
    return this.#sending;
  }

  /** For a tab that is closing. What is already in flight may go too: it is applied once. */
  sendLast() {
    this.#post({ keepalive: true }).catch(() => {});
  }

  /** With no edit waiting: the next follows this record, under its dataset's present name. */
  startFrom({ revision, dataset }) {
    this.base = revision;
    this.place.dataset = dataset;
  }

  /** Starts again from the marks on disk, with the waiting edits on top or without them. */
  async resolve({ keep }) {
    const query = { author: this.place.author, system: this.system };
    const reading = get(apiPath(this.place, "record"), query);
    const { id } = this;
    const record = await (keep ? reading : reading.catch(() => null));
    await this.#sending;
    if (id !== this.id) return; // A second click.
    const { base } = this;
    // The revisions that the waiting edits were to make come later now, or never.
    const renumber = (number) =>
      number <= base ? number : keep && number - base + record.revision;
    for (const edit of this.edits)
      if (edit.do === "revert") edit.revision = renumber(edit.revision);
    localStorage.removeItem(this.#key);
    Object.assign(this, { edits: keep ? this.edits : [], id: randomId(), problem: null });
    this.#sent = 0;
    if (record) this.startFrom(record);
    this.#keep();
    if (record) this.onanswer({ record, renumber, foreign: true });
    outboxes.dispatchEvent(new Event("change"));
    return this.flush();
  }

  async #sendAll() {
    clearTimeout(this.#timer);
    await null; // Lets `flush` note this call before it can end.
    while (this.edits.length && this.problem?.status !== 409) {
      const count = this.edits.length;
      let answer;
      try {
        answer = await this.#post();
      } catch (error) {
        this.#acknowledge(error.details?.stored ?? 0, error);
        this.#timer = setTimeout(() => this.flush(), RETRY_MS);
        outboxes.dispatchEvent(new Event("change"));
        return;
      }
      this.#acknowledge(count, null);
      if (!this.edits.length) this.startFrom(answer.record);
      this.onanswer(answer);
      const detail = { place: this.place, refusals: Object.values(answer.refusals) };
      outboxes.dispatchEvent(new CustomEvent("change", { detail }));
      otherTabs.postMessage(this.place);
    }
  }

  #acknowledge(count, problem) {
    this.edits.splice(0, count);
    this.base += count;
    this.#sent = Math.max(0, this.#sent - count);
    this.problem = problem;
    this.#keep();
  }

  #post(options) {
    this.#sent = this.edits.length;
    const { author, text_sha256 } = this.place;
    const query = new URLSearchParams({ author, system: this.system });
    const path = `${apiPath(this.place, "edits")}?${query}`;
    return post(
      path,
      { tab: this.id, text_sha256, base: this.base, edits: [...this.edits] },
      options,
    );
  }

  get #key() {
    return `midashi-outbox ${this.place.owner} ${this.id}`;
  }

  #keep() {
    if (this.edits.length) unsaved.add(this);
    else unsaved.delete(this);
    try {
      const { place, base, edits, id } = this;
      if (!edits.length) localStorage.removeItem(this.#key);
      else
        localStorage.setItem(this.#key, JSON.stringify({ place, base, edits, id, tab: THIS_TAB }));
    } catch {
      // The browser's storage is full or off. The edits are still sent, and leaving still warns.
    }
  }

  /** Takes over and sends what closed tabs left behind. */
  static async recover(owner) {
    const keys = Object.keys(localStorage).filter((key) =>
      key.startsWith(`midashi-outbox ${owner} `),
    );
    if (!keys.length) return;
    const alive = (await navigator.locks?.query())?.held.map((lock) => lock.name) ?? [];
    for (const key of keys) {
      const left = JSON.parse(localStorage.getItem(key));
      if (!left || left.tab === THIS_TAB || alive.includes(left.tab)) continue;
      const outbox = new Outbox(left.place, left.base, left.edits, left.id);
      outbox.#keep();
      await outbox.flush();
    }
  }
}

addEventListener("pagehide", () => unsaved.forEach((outbox) => outbox.sendLast()));
addEventListener("beforeunload", (event) => {
  if ([...unsaved].some((outbox) => outbox.problem)) event.preventDefault();
});
