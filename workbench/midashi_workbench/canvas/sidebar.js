// Beside the page: whose marks are shown, their outline, the suggestions, and the note.

import { aboutBox, suggestionBox } from "./bars.js";
import { fill, h, refill } from "./dom.js";
import { t } from "./i18n.js";
import { Outline } from "./outline.js";

export class Sidebar {
  element = h("aside");
  #screen;
  #outline;
  #opened = undefined;
  #author = h("select", {
    ariaLabel: t("Whose marks"),
    onchange: () => this.#screen.chooseAuthor(this.#author.value),
  });
  #about = h(".about");
  #suggestions = h(".suggestions");
  #system = h("select", {
    ariaLabel: t("Suggestions"),
    onchange: () => void this.#screen.suggest(this.#system.value),
  });
  #note = h("textarea", {
    ariaLabel: t("Note"),
    placeholder: t("Note on this page"),
    rows: 2,
    oninput: () => {
      this.#screen.editor?.marks.setNote(this.#note.value);
      this.#screen.render();
    },
    onkeydown: (event) => {
      if (event.key === "Escape" && !event.isComposing) this.#note.blur();
    },
  });

  constructor(screen) {
    this.#screen = screen;
    this.#outline = new Outline(screen.frame);
    const below = [this.#suggestions, this.#system, this.#note];
    fill(this.element, this.#author, this.#about, this.#outline.element, below);
  }

  render() {
    const screen = this.#screen;
    const { editor, opened, system } = screen;
    if (opened !== this.#opened) this.#listChoices((this.#opened = opened) ?? {});
    if (this.#system.value !== system) this.#system.value = system;
    refill(this.#about, aboutBox(screen));
    refill(this.#suggestions, suggestionBox(screen));
    this.#outline.show(editor);
    this.#note.disabled = !editor || Boolean(opened.read_only);
    const note = editor?.marks.view.note ?? "";
    if (this.#note.value !== note) this.#note.value = note;
  }

  #listChoices({ author, authors = [], systems = {} }) {
    const option = (value, text) => h("option", { value }, text);
    const nameOf = (name) => {
      if (name === "gold") return t("Gold record");
      const isOwn = name === this.#screen.viewer;
      return isOwn ? t("My marks ({name})", { name }) : t("Marks of {name}", { name });
    };
    fill(
      this.#author,
      authors.map((name) => option(name, nameOf(name))),
    ).value = author;
    const named = Object.entries(systems).map(([value, name]) =>
      option(value, t("Suggestions: {name}", { name })),
    );
    fill(this.#system, option("", t("Suggestions off")), named).disabled = !named.length;
  }
}
