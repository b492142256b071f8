// Entry module of the Annotate screen: opens pages, and keeps the screen in step with the editor.

import { fetchToken, get, pathOf, post } from "./api.js";
import { finishBar, hintBar, pageBar, toolBar, troubles } from "./bars.js";
import { ALL_COMMANDS, commandFor, planOf } from "./commands.js";
import { fill, h, onKeys, refill } from "./dom.js";
import { pointerMarks, rowMarks, selectionMarks, veilMarks } from "./drawing.js";
import { Editor } from "./editor.js";
import { Frame } from "./frame.js";
import { t } from "./i18n.js";
import { LAYER_NAMES } from "./layers.js";
import { dismissConnectionErrors } from "./mount.js";
import { apiPath, otherTabs, Outbox, outboxes, samePlace, unsaved } from "./outbox.js";
import { Painter } from "./painter.js";
import { setState } from "./plans.js";
import { followPointer } from "./pointer.js";
import { Sidebar } from "./sidebar.js";
import { holds } from "./spans.js";

const ZOOMED_IN = 1.5;
const SETTLE_MS = 800;
const WATCH_MS = 2000;
const READING_MS = 2500;

class Screen {
  frame = new Frame();
  /** `{dataset, page, author}`. */
  place = {};
  /** What the server said on opening the page. */
  opened = null;
  /** Null while a page loads, or if its marks cannot be read. */
  editor = null;
  layer = "headings";
  /** The author asked for, or "" for whichever each page usually opens on. */
  chosenAuthor = "";
  quick = false;
  /** The system whose suggestions are shown. */
  system = "";
  /** `{text, isProblem, until}`, shown until the next action, and at least until that time. */
  message = null;
  /** The command whose button the mouse is on. */
  pointedAt = null;
  offline = false;
  /** The error that keeps the page or its marks from being read. */
  failure = null;
  /** A promise while an action is at work. Later ones wait for it. */
  busy = null;
  #painter = new Painter(this.frame);
  #sidebar = new Sidebar(this);
  #parts = {
    page: h(".bar"),
    tools: h(".bar.tools"),
    finish: h(".bar"),
    hint: h(".bar.hint"),
    troubles: h(".troubles"),
    failure: h(".failure"),
  };
  #painted = null;
  #watching = false;
  #opening = null;
  #renderQueued = false;
  #settling = 0;

  constructor(root, { viewer, datasets, owner }, { signal, send }) {
    Object.assign(this, { root, viewer, datasets, owner, signal, send });
    const parts = this.#parts;
    const stage = h(".stage", null, this.frame.element, parts.failure, parts.troubles);
    fill(
      root,
      parts.page,
      h(".bar.commands", null, parts.tools, parts.finish),
      h(".panes", null, h(".pane", null, stage, parts.hint), this.#sidebar.element),
    );

    const keys = ALL_COMMANDS.flatMap((command) => command.keys);
    // A key that waited its turn must not act behind a dialog that has opened meanwhile.
    const pressed = (key) =>
      root.querySelector("dialog[open]") || this.#carryOut(commandFor(key, this.editor));
    const press = (key) => () => this.act(() => pressed(key));
    onKeys(Object.fromEntries(keys.map((key) => [key, press(key)])), signal);
    outboxes.addEventListener("change", ({ detail }) => this.#answered(detail), { signal });
    this.frame.addEventListener("layout", () => this.render());
    this.frame.addEventListener("scroll", () => this.editor?.marks.stopwatch.tick());
    otherTabs.addEventListener("message", () => this.#catchUp(), { signal });
    document.addEventListener("visibilitychange", () => this.#watch(), { signal });
    dismissConnectionErrors(signal);
    const timer = setInterval(() => this.#watch(), WATCH_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
    this.render();
  }

  /** `wanted` has what the URL may: dataset, page, author, layer, at. */
  async start(wanted, last) {
    this.chosenAuthor = wanted.author ?? "";
    this.layer = [wanted.layer, last.layer, this.layer].find((layer) =>
      Object.hasOwn(LAYER_NAMES, layer),
    );
    const dataset =
      wanted.dataset ?? (this.datasets.includes(last.dataset) ? last.dataset : this.datasets[0]);
    this.place = { dataset };
    try {
      await Promise.all([fetchToken(), Outbox.recover(this.owner)]);
      const page = wanted.page ?? (await this.#firstPage(dataset, last.page));
      await this.open({ dataset, page });
    } catch (error) {
      this.#fail(error);
    }
    const { editor } = this;
    const line = /^\d+$/.test(wanted.at) && editor?.lines.near(+wanted.at);
    if (!line) return;
    const { rows } = editor;
    const starting = rows.findLast((row) => row.span[0] === +wanted.at);
    const row = starting ?? rows.findLast((row) => row.repeat && holds(row.span, line));
    if (row) editor.selectMark(row.span);
    else editor.selectText(line, line);
  }

  async open({ dataset, page }) {
    const opening = (this.#opening = {});
    const isShown = this.editor && dataset === this.place.dataset && page === this.place.page;
    Object.assign(this, { place: { dataset, page }, editor: null });
    this.render();
    this.#fail(null);
    try {
      const [opened] = await Promise.all([
        this.#fetchPage(),
        isShown || this.frame.open(dataset, page),
      ]);
      if (opening !== this.#opening) return;
      this.opened = opened;
      Object.assign(this.place, {
        dataset: opened.record?.dataset ?? dataset,
        author: opened.author,
        text_sha256: opened.text_sha256,
        owner: this.owner,
      });
      if (opened.problem) throw new Error(opened.problem);
      if (opened.text_length !== this.frame.text.length) {
        throw new Error(
          t(
            "This browser reads another text from the page than Midashi did, so marks would be misplaced.",
          ),
        );
      }
      if (!opened.layers.includes(this.layer)) this.layer = opened.layers[0];
      this.editor = new Editor(this, this.place, opened, this.layer);
      if (!Object.hasOwn(opened.systems, this.system)) this.system = "";
      this.editor.marks.system = this.system;
      if (this.system) this.#catchUp();
      if (!isShown) followPointer(this);
    } catch (error) {
      if (opening !== this.#opening) return;
      // Without an answer, nothing of the page before may stay, nor an author who was refused.
      if (!this.place.author) Object.assign(this, { opened: null, chosenAuthor: "" });
      this.#fail(error);
    }
    this.render();
  }

  /** `way` is "next" or "previous". */
  turn(way) {
    return this.open({ dataset: this.place.dataset, page: this.opened[way] });
  }

  async finish({ goOn }) {
    const { editor } = this;
    if (editor.state !== "done")
      this.#carryOut({ plan: () => setState(editor, { state: "done" }) });
    if (!goOn) return;
    await editor.marks.outbox.flush();
    if (editor !== this.editor || editor.state !== "done" || this.offline) return;
    if (this.opened.next) await this.turn("next");
    else this.tell(t("That was the last page."));
  }

  chooseAuthor(author) {
    this.chosenAuthor = author;
    this.act(() => this.open(this.place));
  }

  async adopt() {
    try {
      await post(`${apiPath(this.place, "adopt")}?author=gold`);
      this.chosenAuthor = "gold";
      await this.open(this.place);
    } catch (error) {
      this.refuse(error.message);
    }
  }

  /** Shows a system's suggestions, or with "" none, and selects the least sure. */
  async suggest(system) {
    const { editor } = this;
    this.system = system;
    this.render();
    if (!editor) return;
    const { span } = editor.selection;
    editor.marks.system = system;
    await editor.marks.outbox.flush();
    await this.#catchUp();
    if (editor === this.editor && span === editor.selection.span) editor.nextSuggestion();
  }

  toggleZoom() {
    this.frame.zoom = this.frame.zoom === 1 ? ZOOMED_IN : 1;
    if (this.editor.selection.span) this.frame.reveal(this.editor.selection.span);
  }

  tell(text, isProblem = false) {
    this.message = { text, isProblem };
    this.render();
  }

  refuse(reason) {
    this.tell(reason, true);
  }

  pointAt(command) {
    this.pointedAt = command;
    this.render();
  }

  /** Every key and click comes through here, so that each sees what the one before it did. */
  act(action) {
    const begin = () => {
      this.#clearMessage();
      this.editor?.marks.stopwatch.tick();
      this.render();
      return action();
    };
    const working = this.busy ? this.busy.then(begin) : begin();
    if (!(working instanceof Promise)) return;
    const mine = (this.busy = working.catch(reportError).then(() => {
      if (mine === this.busy) this.busy = null;
      this.render();
    }));
  }

  run(command) {
    this.act(() => this.#carryOut(command));
  }

  /** The mouse has chosen a span. `how` is "click", "drag", "extend" or, with Ctrl, "text". */
  pick(span, how) {
    const { editor } = this;
    this.act(() => {
      if (editor !== this.editor) return;
      const { selection, opened } = editor;
      if (how === "text") selection.selectText(span);
      else selection[how === "click" ? "click" : "drag"](span);
      editor.changed();
      const marksAtOnce = this.quick && (how === "click" || how === "drag");
      const cuts = editor.isOnSectionTitle && editor.previewing;
      if (marksAtOnce && cuts) return this.#carryOut(commandFor("x", editor));
      if (marksAtOnce && !selection.touched.length)
        return this.#carryOut(commandFor(opened.proposing && !this.offline ? "a" : "m", editor));
    });
  }

  firstInView(spans) {
    const { top } = this.frame.view;
    return spans.find((span) => this.frame.rect(span)?.top >= top) ?? spans[0];
  }

  /** Brings the screen up to date before the next frame, once however often it is asked. */
  render() {
    if (this.#renderQueued) return;
    this.#renderQueued = true;
    requestAnimationFrame(() => {
      this.#renderQueued = false;
      if (!this.signal.aborted) this.#render();
    });
  }

  drawPointer() {
    this.#painter.paint(this.editor ? pointerMarks(this.editor) : [], "pointer");
  }

  syncUrl() {
    const { dataset, page } = this.place;
    if (!page || this.signal.aborted || !this.root.isConnected) return;
    const query = new URLSearchParams({ dataset, page, layer: this.layer });
    if (this.chosenAuthor) query.set("author", this.chosenAuthor);
    if (location.search === `?${query}`) return;
    history.replaceState(history.state, "", `?${query}`);
    clearTimeout(this.#settling);
    this.#settling = setTimeout(() => this.#settled(), SETTLE_MS);
  }

  /** Tells the other screens where we are, and has the server study this page and read the next. */
  #settled() {
    if (this.signal.aborted) return;
    const { dataset, page } = this.place;
    this.send({ dataset, page, layer: this.layer });
    const [start, end] = this.editor?.lines.all[0] ?? [];
    if (end)
      get(apiPath(this.place, "offers"), { author: this.place.author, start, end }).catch(() => {});
    if (this.opened?.next) get(apiPath({ dataset, page: this.opened.next })).catch(() => {});
  }

  #render() {
    const { editor } = this;
    const parts = this.#parts;
    this.layer = editor?.layer ?? this.layer;
    this.#paint();
    refill(parts.page, pageBar(this));
    refill(parts.tools, toolBar(this));
    refill(parts.finish, finishBar(this));
    refill(parts.hint, hintBar(this));
    refill(parts.troubles, troubles(this));
    this.#sidebar.render();
    this.root.dataset.page = editor ? this.place.page : "";
    if (editor) this.syncUrl();
  }

  #paint() {
    const { editor, layer } = this;
    const rows = editor?.rows ?? [];
    if (rows !== this.#painted) {
      this.#painted = rows;
      const [marked, suggested] = [false, true].map((is) =>
        rows.filter((row) => Boolean(row.suggested) === is),
      );
      this.#painter.paint(editor ? veilMarks(editor) : [], "veils");
      this.#painter.paint(rowMarks(marked, layer), "marks");
      this.#painter.paint(rowMarks(suggested, layer), "suggestions");
    }
    this.#painter.paint(editor ? selectionMarks(editor) : [], "selection");
    this.drawPointer();
  }

  #carryOut(command) {
    const { editor } = this;
    if (!command) return this.refuse(t("That key does nothing on this layer."));
    if (command.waits && editor?.selection.span && !editor.offers)
      return editor.asking.then(() => this.#carryOut(command));
    const plan = planOf(command, this);
    if (typeof plan === "string") return this.refuse(plan);
    if (!plan.edit) return plan.run();
    editor.apply(plan);
    if (plan.announced) this.tell(t("Carried out: {action}", { action: plan.name }));
    // What an edit of all alike has left to check is known only from the server's answer.
    if (plan.unforeseen)
      return editor.marks.outbox.flush().then(() => plan.goesOn && editor.nextSuggestion());
    if (plan.goesOn) editor.nextSuggestion();
  }

  #answered({ place, refusals = [] } = {}) {
    const reason = refusals.join(" ");
    if (reason && samePlace(place, this.place)) this.refuse(reason);
    else if (reason)
      this.refuse(t("An edit on {page} was refused. {reason}", { page: place.page, reason }));
    // It arrives after the action that it is about, perhaps a moment before the next.
    if (reason) this.message.until = Date.now() + READING_MS;
    if (place && this.offline) this.#catchUp();
    this.render();
  }

  /** The record must be read after any edits to it that are still on their way. */
  async #fetchPage() {
    const { dataset, page } = this.place;
    const waiting = [...unsaved].filter(({ place }) =>
      samePlace(place, { ...place, dataset, page }),
    );
    await Promise.all(waiting.map((outbox) => outbox.flush()));
    return get(apiPath({ dataset, page }), { author: this.chosenAuthor, layer: this.layer });
  }

  async #firstPage(dataset, lastPage) {
    const { pages } = await get(pathOf("api", "annotate", dataset), { near: lastPage ?? "" });
    if (!pages.length)
      throw new Error(
        t("{name} has no page to mark. Press O to open another dataset.", { name: dataset }),
      );
    return (pages.find((page) => page.id === lastPage) ?? pages[0]).id;
  }

  /** Another browser may change the marks, and the server may stop or come back. */
  async #watch() {
    if (document.hidden || this.#watching) return;
    this.#watching = true;
    await this.#catchUp();
    this.#watching = false;
  }

  async #catchUp() {
    const { editor, offline } = this;
    try {
      await (editor?.marks.outbox.edits.length === 0 ? editor.marks.refresh() : fetchToken());
      this.offline = false;
      if (editor && editor === this.editor) this.#fail(null);
    } catch (error) {
      this.offline = error.status === 0;
      if (!this.offline && editor === this.editor) this.#fail(error);
    }
    const { system, problem } = editor?.marks.record.suggestions ?? {};
    if (problem && system === this.system) {
      this.suggest("");
      this.refuse(problem);
    }
    if (offline === this.offline) return;
    this.render();
    if (this.offline) return;
    if (!this.message?.until) this.message = null;
    if (this.editor) this.editor.changed();
    else if (this.place.page) this.act(() => this.open(this.place));
  }

  #clearMessage() {
    if (!(Date.now() < this.message?.until)) this.message = null;
  }

  #fail(error) {
    refill(this.#parts.failure, [error && h(".problem", { role: "alert" }, error.message)]);
    if (error?.status === 0) this.offline = true;
    if (error || this.failure) this.render();
    this.failure = error;
  }
}

export default function start(root, data, connection) {
  const screen = new Screen(root, data, connection);
  screen.act(() =>
    screen.start(Object.fromEntries(new URLSearchParams(location.search)), data.last),
  );
  return ({ datasets }) => {
    screen.datasets = datasets;
    screen.syncUrl();
  };
}
