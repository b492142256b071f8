// Entry module of the Annotate screen: opens pages, and keeps the screen in step with the editor.

import { fetchToken, get, pathOf, post } from "./api.js";
import { hintBar, pageBar, standingBox, toolBar, troubles } from "./bars.js";
import { ALL_COMMANDS, commandNamed, isOffered, LAYERS } from "./commands.js";
import { button, fill, h, onKeys, refill } from "./dom.js";
import { pointerMarks, rowMarks, selectionMarks, unlabelledMarks } from "./drawing.js";
import { Editor } from "./editor.js";
import { Frame } from "./frame.js";
import { apiPath, Outbox, outboxes, samePlace, unsaved } from "./outbox.js";
import { Outline } from "./outline.js";
import { Painter } from "./painter.js";
import { followPointer } from "./pointer.js";

const ZOOMED_IN = 1.5;
const SETTLE_MS = 800;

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
  #painter = new Painter(this.frame);
  #outline = new Outline(this.frame);
  #parts = {
    page: h(".bar"),
    tools: h(".bar.tools"),
    hint: h(".bar.hint"),
    troubles: h(".troubles"),
    failure: h(".failure"),
    standing: h(".about"),
    author: h("select", {
      ariaLabel: "Whose marks",
      onchange: (event) => this.#chooseAuthor(event.target),
    }),
    system: h("select.spacer", {
      ariaLabel: "Suggestions",
      onchange: (event) => this.#chooseSystem(event.target),
    }),
    accept: h("span.accept"),
    note: h("textarea", {
      ariaLabel: "Note",
      placeholder: "Note on this page",
      rows: 2,
      oninput: () => this.#noteTyped(),
    }),
  };
  #painted = [];
  #opening = null;
  #renderQueued = false;
  #settling = 0;

  constructor(root, { viewer, datasets, owner }, { signal, send }) {
    Object.assign(this, { root, viewer, datasets, owner, signal, send });
    const parts = this.#parts;
    const stage = h(".stage", null, this.frame.element, parts.failure, parts.troubles);
    const side = h(
      "aside",
      null,
      parts.author,
      parts.standing,
      this.#outline.element,
      h(".bar", null, parts.system, parts.accept),
      parts.note,
    );
    fill(
      root,
      parts.page,
      parts.tools,
      h(".panes", null, h(".pane", null, stage, parts.hint), side),
    );

    const keys = ALL_COMMANDS.flatMap((command) => command.keys);
    onKeys(Object.fromEntries(keys.map((key) => [key, () => this.#press(key)])), signal);
    parts.note.addEventListener("keydown", ({ key }) => key === "Escape" && parts.note.blur());
    outboxes.addEventListener("change", () => this.render(), { signal });
    this.frame.addEventListener("layout", () => this.render());
    this.frame.addEventListener("scroll", () => this.editor?.marks.stopwatch.tick());
    document.addEventListener("visibilitychange", () => this.#catchUp(), { signal });
    this.render();
  }

  /** `wanted` has what the URL may: dataset, page, author, layer, at. */
  async start(wanted, last) {
    this.chosenAuthor = wanted.author ?? "";
    this.layer = [wanted.layer, last.layer, this.layer].find((layer) => LAYERS.includes(layer));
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
    if (editor && /^\d+$/.test(wanted.at)) {
      const marked = editor.rows.findLast((row) => row.span[0] === +wanted.at);
      editor.select(marked?.span ?? editor.lines.near(+wanted.at), { reveal: true });
    }
  }

  async open({ dataset, page }) {
    const opening = (this.#opening = {});
    const isShown = this.editor && dataset === this.place.dataset && page === this.place.page;
    Object.assign(this, { place: { dataset, page }, editor: null });
    this.#fail(null);
    try {
      const [opened] = await Promise.all([
        this.#fetchPage(),
        isShown || this.frame.open(dataset, page),
      ]);
      if (opening !== this.#opening) return;
      this.opened = opened;
      Object.assign(this.place, {
        author: opened.author,
        text_sha256: opened.text_sha256,
        owner: this.owner,
      });
      if (opened.problem) throw new Error(opened.problem);
      if (opened.text_length !== this.frame.text.length) {
        throw new Error(
          "This browser reads another text from the page than Midashi did, so marks would be misplaced.",
        );
      }
      if (!opened.layers.includes(this.layer)) this.layer = opened.layers[0];
      this.editor = new Editor(this, this.place, opened, this.layer);
      this.editor.suggest();
      if (!isShown) followPointer(this.frame, () => this.editor);
    } catch (error) {
      if (opening !== this.#opening) return;
      // Without an answer, nothing of the page before may stay, nor an author who was refused.
      if (!this.place.author) Object.assign(this, { opened: null, chosenAuthor: "" });
      this.#fail(error);
    }
    this.#showChoices();
  }

  /** `way` is "next" or "previous". */
  turn(way) {
    return this.open({ dataset: this.place.dataset, page: this.opened[way] });
  }

  async finishAndGoOn() {
    const { editor } = this;
    editor.setState("done");
    await editor.marks.outbox.flush();
    if (editor !== this.editor || editor.state !== "done") return;
    if (this.opened.next) await this.turn("next");
    else this.say("That was the last page.");
  }

  async adopt() {
    try {
      await post(`${apiPath(this.place, "adopt")}?author=gold`);
      this.chosenAuthor = "gold";
      await this.open(this.place);
    } catch (error) {
      this.say(error.message);
    }
  }

  toggleQuick() {
    this.quick = !this.quick;
    this.render();
  }

  toggleZoom() {
    this.frame.zoom = this.frame.zoom === 1 ? ZOOMED_IN : 1;
  }

  say(message) {
    if (this.editor) this.editor.message = message;
    this.render();
  }

  run(command) {
    this.editor?.marks.stopwatch.tick();
    return command.run(this.editor, this);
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
    this.#outline.show(editor);
    refill(parts.page, pageBar(this));
    refill(parts.tools, toolBar(this));
    refill(parts.hint, hintBar(this));
    refill(parts.standing, standingBox(this));
    refill(parts.troubles, troubles(this));
    const acceptAll = () => this.run(commandNamed("acceptAll"));
    refill(parts.accept, [editor?.suggestions.length > 0 && button("Accept all", null, acceptAll)]);
    parts.note.disabled = !editor || Boolean(editor.opened.read_only);
    const note = editor?.marks.view.note ?? "";
    if (parts.note.value !== note) parts.note.value = note;
    this.root.dataset.page = editor ? this.place.page : "";
    if (editor) this.syncUrl();
  }

  #paint() {
    const { editor } = this;
    const painted = [editor?.rows, editor?.suggestions];
    if (painted.some((rows, index) => rows !== this.#painted[index])) {
      this.#painted = painted;
      const veils = editor
        ? unlabelledMarks(editor.marks.record.scored, editor.opened.text_length)
        : [];
      this.#painter.paint(veils, "unlabelled");
      this.#painter.paint(rowMarks(editor?.rows ?? [], this.layer), "marks");
      this.#painter.paint(rowMarks(editor?.suggestions ?? [], this.layer), "suggestions");
    }
    this.#painter.paint(editor ? selectionMarks(editor) : [], "selection");
    this.drawPointer();
  }

  /** A key that follows one still at work, such as Grow or Next page, waits its turn. */
  #press(key) {
    const act = () => {
      const command = ALL_COMMANDS.find((each) => each.keys.includes(key) && isOffered(each, this));
      return command && this.run(command);
    };
    const busy = this.busy ? this.busy.then(act) : act();
    if (!(busy instanceof Promise)) return;
    const mine = (this.busy = busy.catch(console.error).then(() => {
      if (mine === this.busy) this.busy = null;
    }));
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
    if (!pages.length) throw new Error(`${dataset} has no page to mark. Press O to open another dataset.`);
    return (pages.find((page) => page.id === lastPage) ?? pages[0]).id;
  }

  /** Another tab may have changed the marks while this one was hidden. */
  async #catchUp() {
    const { editor } = this;
    editor?.marks.stopwatch.tick();
    if (!editor || document.hidden) return;
    const record = await get(apiPath(editor.place, "record"), {
      author: editor.place.author,
    }).catch(() => null);
    if (record && editor.marks.refresh(record)) editor.select(null);
  }

  #showChoices() {
    const { authors = [], systems = [] } = this.opened ?? {};
    const names = { gold: "Gold record", [this.viewer]: `My marks (${this.viewer})` };
    const option = (value, text, chosen) =>
      h("option", { value, selected: value === chosen }, text);
    const nameOf = (author) =>
      Object.hasOwn(names, author) ? names[author] : `Marks of ${author}`;
    fill(
      this.#parts.author,
      authors.map((author) => option(author, nameOf(author), this.place.author)),
    );
    if (!systems.includes(this.system)) this.system = "";
    const suggestions = systems.map((system) =>
      option(system, `Suggestions: ${system}`, this.system),
    );
    fill(this.#parts.system, option("", "Suggestions off", this.system), suggestions).disabled =
      !systems.length;
    this.render();
  }

  #chooseAuthor(select) {
    this.chosenAuthor = select.value;
    select.blur();
    this.open(this.place);
  }

  #chooseSystem(select) {
    this.system = select.value;
    select.blur();
    this.say(null);
    this.editor?.suggest();
  }

  #noteTyped() {
    this.editor.marks.edit({ do: "setnote", note: this.#parts.note.value });
    this.render();
  }

  #fail(error) {
    fill(this.#parts.failure, error && h(".problem", { role: "alert" }, error.message));
    this.render();
  }
}

export default function start(root, data, connection) {
  const screen = new Screen(root, data, connection);
  screen.start(Object.fromEntries(new URLSearchParams(location.search)), data.last);
  return ({ datasets }) => {
    screen.datasets = datasets;
    screen.syncUrl();
  };
}
