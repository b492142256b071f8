// Entry module: step through the disputes on one layer of a page, and save the result as gold.

import { get, pathOf, post } from "./api.js";
import { button, fill, h, onKeys } from "./dom.js";
import { t, tn } from "./i18n.js";
import { Panes } from "./panes.js";

const TONES = ["blue", "pink", "violet", "teal", "red"];
const RETRY_MS = 2000;
const LISTED_MARKS = 4;

class Adjudicator {
  #panes = new Panes();
  #side = h(".side");
  #case = null;
  #at = 0;
  /** The key of the one version that is shown, while the curator looks at it. */
  #alone = null;
  #difference = -1;
  #unsent = {};
  #sending = Promise.resolve();
  #confirming = false;
  #problem = "";

  constructor(root, data, { signal, send }) {
    Object.assign(this, { data, signal, send });
    this.path = pathOf("api", "adjudicate", data.dataset, data.page, data.layer);
    root.append(h(".adjudication", null, this.#panes.element, this.#side));
    const warn = (event) => Object.keys(this.#unsent).length && event.preventDefault();
    window.addEventListener("beforeunload", warn, { signal });
    this.#load();
  }

  get #dispute() {
    return this.#case.disputes[this.#at];
  }

  get #open() {
    return this.#case.disputes.filter(({ key }) => !this.#case.chosen[key]);
  }

  async #load() {
    try {
      this.#case = await get(this.path);
    } catch (error) {
      fill(this.#side, h(".problem", { role: "alert" }, error.message));
      return;
    }
    const keys = {
      ArrowRight: () => this.#step(1),
      ArrowLeft: () => this.#step(-1),
      ArrowDown: () => this.#lookAtNext(1),
      ArrowUp: () => this.#lookAtNext(-1),
      j: () => this.#step(1),
      k: () => this.#step(-1),
      d: () => this.#showDifference(),
      m: () => this.#takeMajorities(),
      z: () => this.#zoom(),
      n: () => this.send("next"),
      Enter: () => this.#save(),
    };
    for (let digit = 0; digit <= 9; digit++) keys[digit] = () => this.#choose(digit);
    onKeys(keys, this.signal);
    this.#goTo(this.#open[0] ?? this.#dispute);
  }

  #step(by) {
    const { disputes } = this.#case;
    this.#goTo(disputes.at((this.#at + by) % disputes.length));
  }

  #goTo(dispute) {
    this.#at = this.#case.disputes.indexOf(dispute);
    [this.#alone, this.#difference] = [null, -1];
    this.#show(dispute?.span);
  }

  #lookAtNext(by) {
    if (!this.#dispute) return;
    const keys = [null, ...numbered(this.#dispute).map(({ key }) => key)];
    this.#lookAt(keys.at((keys.indexOf(this.#alone) + by) % keys.length));
  }

  #lookAt(key) {
    if (key === this.#alone) return;
    this.#alone = key;
    for (const card of this.#side.querySelectorAll(".version")) {
      card.classList.toggle("alone", card.value === key);
    }
    this.#paint();
  }

  #showDifference() {
    const places = this.#dispute?.differences ?? [];
    if (places.length) this.#panes.reveal(places[++this.#difference % places.length]);
  }

  /** Between fitting the pane and the page's own size. */
  #zoom() {
    const [{ frame }] = this.#panes.panes;
    frame.zoom = frame.zoom === 1 ? 1 / frame.scale : 1;
    if (this.#dispute) this.#panes.reveal(this.#dispute.span);
  }

  #choose(digit) {
    const dispute = this.#dispute;
    const choice = dispute && numbered(dispute).find((version) => version.digit === digit);
    if (choice) this.#decide({ [dispute.key]: choice.key });
  }

  #takeMajorities() {
    const clear = this.#open.filter(({ majority }) => majority);
    this.#decide(Object.fromEntries(clear.map(({ key, majority }) => [key, majority])));
  }

  #decide(chosen) {
    Object.assign(this.#case.chosen, chosen);
    Object.assign(this.#unsent, chosen);
    [this.#case.saved, this.#confirming] = [false, false];
    const { disputes } = this.#case;
    const ahead = disputes.slice(this.#at).find(({ key }) => !this.#case.chosen[key]);
    this.#goTo(ahead ?? this.#open[0] ?? this.#dispute);
    this.#store();
  }

  #save() {
    if (this.#open.length || this.#case.saved) return;
    if (this.#case.replaces && !this.#confirming) {
      this.#confirming = true;
      this.#show();
      return;
    }
    const { inputs, revision, chosen } = this.#case;
    this.#store({ chosen, save_inputs: inputs, replacing: this.#confirming ? revision : null });
    this.#confirming = false;
  }

  /** One request at a time. Decisions are sent again until the server has them. */
  #store(saving) {
    this.#sending = this.#sending.then(async () => {
      const chosen = this.#unsent;
      if (saving ? this.#case.saved : !Object.keys(chosen).length) return;
      this.#unsent = { ...chosen };
      try {
        const outcome = await post(this.path, { chosen, ...saving });
        for (const key in chosen) if (this.#unsent[key] === chosen[key]) delete this.#unsent[key];
        Object.assign(this.#case, outcome);
        if (Object.keys(this.#unsent).length) this.#case.saved = false;
        this.#problem = "";
        if (saving && !this.signal.aborted) this.send("saved");
      } catch (error) {
        this.#problem = t("Not saved. {reason}", { reason: error.message });
        const isRefusal = 400 <= error.status && error.status < 500;
        if (!isRefusal) setTimeout(() => this.#store(), RETRY_MS);
        // Someone may have changed the gold, and the next attempt must ask about that one.
        else Object.assign(this.#case, await post(this.path, {}).catch(() => null));
      }
      if (!this.signal.aborted) this.#show();
    });
  }

  #show(reveal) {
    this.#paint(reveal);
    const { agreed, disputes, waiting, notes, adjusted } = this.#case;
    const [all, open] = [disputes.length, this.#open.length];
    const caution = (list, sentence) => list.length > 0 && h(".caution", null, sentence(list.join(", ")));
    const counts = { agreed: agreed.length, open, all };
    fill(
      this.#side,
      h(".faint", null, t("{agreed} agreed and taken · {open} of {all} disputes open", counts)),
      all > 0 && h("progress", { max: all, value: all - open }),
      h(
        ".scrolling",
        null,
        this.#dispute ? this.#versions() : h("p", null, t("There is nothing in dispute.")),
        caution(waiting, (names) => t("Not finished yet, and left out: {names}.", { names })),
        caution(adjusted, (marks) =>
          t("These cross other marks, and are cut short or left out: {marks}.", { marks }),
        ),
        Object.entries(notes).map(([name, note]) =>
          h(".faint", null, t("Note by {name}: {note}", { name, note })),
        ),
      ),
      this.#problem && h(".problem", { role: "alert" }, this.#problem),
      this.#actions(),
    );
  }

  #versions() {
    const dispute = this.#dispute;
    const card = (version) => {
      const { key, digit, tone, people, marks } = version;
      const more = marks.length - LISTED_MARKS;
      const label = h(
        ".what",
        null,
        h("strong", null, people.join(", ") || t("Nobody")),
        marks.slice(0, LISTED_MARKS).map(({ text }) => h("div", null, text)),
        more > 0 && h(".faint", null, tn("and {count} more", "and {count} more", more)),
        !marks.length && h("div", null, t("No mark here")),
      );
      return button(label, String(digit), () => this.#choose(digit), {
        className: `version ${tone}${this.#alone === key ? " alone" : ""}`,
        value: key,
        ariaPressed: this.#case.chosen[dispute.key] === key,
        onmousemove: () => this.#lookAt(key),
        onmouseleave: () => this.#lookAt(null),
      });
    };
    const place = { number: this.#at + 1, all: this.#case.disputes.length };
    return [
      h(
        ".bar",
        null,
        h("strong.spacer", null, t("Dispute {number} of {all}", place)),
        button("←", "", () => this.#step(-1), { ariaLabel: t("Previous dispute"), title: "← / K" }),
        button("→", "", () => this.#step(1), { ariaLabel: t("Next dispute"), title: "→ / J" }),
      ),
      ...numbered(dispute).map(card),
      button(t("Show one version at a time"), "↓", () => this.#lookAtNext(1), { className: "quiet" }),
      dispute.differences.length > 0 &&
        button(t("Scroll to the next difference"), "D", () => this.#showDifference(), { className: "quiet" }),
      button(t("Zoom in or out"), "Z", () => this.#zoom(), { className: "quiet" }),
    ];
  }

  #actions() {
    const { saved, replaces: kind } = this.#case;
    const open = this.#open.length > 0;
    const primary = { className: "primary", disabled: open };
    const save = this.#confirming ? t("Replace the {kind} gold", { kind }) : t("Save as gold");
    return [
      this.#open.some(({ majority }) => majority) &&
        button(t("Take the majority in open disputes"), "M", () => this.#takeMajorities()),
      this.#confirming &&
        h(".caution", null, t("The page has {kind} gold. It will stay in the history.", { kind })),
      saved
        ? h(".saved", { role: "status" }, t("Saved as gold."), " ", h("a", { href: this.data.edit }, t("Edit it")))
        : button(save, "Enter", () => this.#save(), primary),
      button(t("Next page"), "N", () => this.send("next"), saved && primary),
    ];
  }

  #paint(reveal) {
    const { agreed, disputes, chosen } = this.#case;
    const shape = this.data.layer === "headings" ? "fill" : "box";
    const drawn = (marks, look) =>
      marks.flatMap(({ spans }) => spans.map((span) => ({ span, shape, ...look })));
    const marks = drawn(agreed, { tone: "grey" });
    for (const dispute of disputes.filter((other) => other !== this.#dispute)) {
      const version = dispute.versions.find(({ key }) => key === chosen[dispute.key]);
      const open = { span: dispute.span, shape: "box", tone: "amber", line: "dotted" };
      marks.push(...(version ? drawn(version.marks, { tone: "green" }) : [open]));
    }
    // A span that several versions share is drawn once, with all their numbers.
    const contested = new Map();
    for (const { key, digit, tone, marks: own } of this.#dispute ? numbered(this.#dispute) : []) {
      if (this.#alone && this.#alone !== key) continue;
      for (const mark of drawn(own, { tone, depth: digit - 1, label: `${digit}`, current: true })) {
        const same = contested.get(`${mark.span}`);
        if (same) Object.assign(same, { label: `${same.label} ${digit}`, tone: "amber" });
        else contested.set(`${mark.span}`, mark);
      }
      for (const { scope } of own.filter(({ scope }) => scope)) {
        marks.push({ span: scope, shape: "box", line: "dashed", tone, depth: 2 * digit });
      }
    }
    marks.push(...contested.values());
    this.#panes.show({ ...this.data, panes: [{ marks }], reveal });
  }
}

/** A dispute's versions with their keys: from 1 by popularity, and 0 for leaving it unmarked. */
function numbered({ versions }) {
  const marked = versions.filter(({ marks }) => marks.length);
  const empty = versions.find(({ marks }) => !marks.length);
  return [
    ...marked.map((version, index) => ({ ...version, digit: index + 1, tone: TONES[index % TONES.length] })),
    { ...empty, digit: 0, tone: "grey" },
  ];
}

export default function start(root, data, services) {
  new Adjudicator(root, data, services);
}
