// Entry module: the page beside one step of a method. Python answers each move of a slider.

import { get, pathOf } from "./api.js";
import { fill, h } from "./dom.js";
import { t } from "./i18n.js";
import { distanceStep } from "./inspect-distance.js";
import { learnedStep } from "./inspect-learned.js";
import { headingsStep, linesStep, repeatsStep } from "./inspect-repeats.js";
import { Panes } from "./panes.js";

/**
 * `draw(report, screen)` returns `{content, marks, items, chosen, opensOn}`. Items are
 * `{span, element}` in page order; choosing one, here or on the page, calls `chosen(index, event)` if there is one.
 * A click between items chooses the one before, unless the step has `unlisted()` to call.
 */
const STEPS = {
  learned: { title: "Learned", method: "learned", draw: learnedStep },
  lines: { title: "Lines", method: "repeats", draw: linesStep, only: "separators" },
  repeats: { title: "Repeats", method: "repeats", draw: repeatsStep },
  headings: { title: "Headings", method: "repeats", draw: headingsStep },
  distance: { title: "Distance", method: "distance", draw: distanceStep },
};

/** The sliders, with their ends and step. The other numbers are under "More". */
const SLIDERS = { threshold: [-30, 0, 0.1], gap: [-30, 0, 0.5], n1: [0, 16, 0.1], n2: [0, 11, 0.1] };

class Inspector {
  #panes = new Panes();
  #tabs = h(".bar", { role: "tablist" });
  #controls = h(".controls");
  #problem = h(".problem", { role: "alert", hidden: true });
  #body = h(".step", { role: "tabpanel" });
  #data;
  #step;
  #view = null;
  #current = null;
  #asking = false;
  #stale = false;
  /** What a step keeps while settings change. */
  memory = {};

  constructor(root) {
    const side = h(".side", null, this.#tabs, this.#controls, this.#problem, this.#body);
    root.append(h(".inspector", null, this.#panes.element, side));
  }

  async show(data) {
    const before = this.#data;
    // What the user has moved goes along to the next page.
    const given = JSON.stringify([data.system, data.settings]);
    const settings = before?.given === given ? before.settings : structuredClone(data.settings);
    this.#data = { ...data, given, settings };
    let step = before ? this.#step : data.step;
    if (!STEPS[step] || (before && before.system !== data.system && STEPS[step].method !== data.method)) {
      step = data.method;
    }
    const opened = this.#panes.show({ ...data, panes: [{ marks: [] }] });
    this.#open(step);
    await opened;
    const { frame } = this.#panes.panes[0];
    if (frame.text) frame.document.onclick = (event) => this.#chooseAt(frame.offsetAt(event), event);
  }

  ask(step, more) {
    const { dataset, page, settings } = this.#data;
    const query = { ...settings[STEPS[this.#step].method], ...more };
    return get(pathOf("api", "inspect", dataset, page, step), query);
  }

  highlight(marks) {
    this.#panes.panes[0].painter.paint(marks.map((mark) => ({ current: true, ...mark })), "chosen");
  }

  reveal(span) {
    this.#panes.reveal(span);
  }

  #open(step) {
    this.#step = step;
    this.memory = {};
    this.#view = null;
    this.#body.replaceChildren();
    const address = new URL(location);
    address.searchParams.set("step", step);
    history.replaceState(history.state, "", address);
    const tab = ([name, { title }]) =>
      h("button", { role: "tab", ariaSelected: name === step, onclick: () => this.#open(name) }, title);
    const focused = this.#tabs.matches(":focus-within");
    fill(this.#tabs, Object.entries(STEPS).map(tab));
    if (focused) this.#tabs.querySelector("[aria-selected=true]").focus();
    this.#drawControls();
    this.#redraw();
  }

  #drawControls() {
    const { method, only } = STEPS[this.#step];
    const settings = this.#data.settings[method];
    const groups = { sliders: [], switches: [], more: [] };
    for (const [name, schema] of Object.entries(this.#data.parameters[method])) {
      if (only && name !== only) continue;
      const set = (value) => {
        settings[name] = value;
        this.#redraw();
      };
      const group = name in SLIDERS ? "sliders" : schema.type === "boolean" || schema.shown ? "switches" : "more";
      groups[group].push(control(name, schema, settings[name], set));
    }
    const more = h("details", { hidden: !groups.more.length }, h("summary", null, "More"), h(".fields", null, groups.more));
    const other = method !== this.#data.method && h(".other", null, t("This tab shows the system “{name}”, and not the one chosen above.", { name: method }));
    fill(this.#controls, other, h(".sliders", null, groups.sliders), h(".fields", null, groups.switches, more));
  }

  /** One request at a time, and always one more after the last change. */
  async #redraw() {
    this.#stale = true;
    if (this.#asking) return;
    this.#asking = true;
    while (this.#stale) {
      this.#stale = false;
      const [data, step] = [this.#data, this.#step];
      try {
        const report = await this.ask(step);
        if (data === this.#data && step === this.#step) this.#draw(report);
        this.#problem.hidden = true;
      } catch (error) {
        fill(this.#problem, error.message).hidden = false;
      }
    }
    this.#asking = false;
  }

  #draw(report) {
    const scrolled = this.#body.querySelector(".scroller")?.scrollTop;
    this.#panes.panes[0].painter.paint([]);
    this.highlight([]);
    const view = (this.#view = STEPS[this.#step].draw(report, this));
    view.items.forEach(({ span, element }, index) => {
      element.onclick = (event) => {
        this.#choose(index, event);
        this.reveal(span);
      };
    });
    fill(this.#body, view.content);
    this.#body.querySelector(".scroller").scrollTop = scrolled;
    this.#panes.panes[0].painter.paint(view.marks);
    if (view.opensOn >= 0) {
      this.#choose(view.opensOn);
      this.#current.scrollIntoView({ block: "center" });
    }
  }

  #chooseAt(offset, event) {
    if (offset === null || !this.#view) return;
    const { items, unlisted } = this.#view;
    const index = items.findLastIndex(({ span }) => span[0] <= offset && (!unlisted || offset < span[1]));
    if (index < 0) {
      this.#current?.removeAttribute("aria-current");
      this.highlight([]);
      return unlisted?.();
    }
    this.#choose(index, event);
    this.#current.scrollIntoView({ block: "nearest" });
  }

  #choose(index, event) {
    const { span, element } = this.#view.items[index];
    this.#current?.removeAttribute("aria-current");
    (this.#current = element).ariaCurrent = "true";
    this.highlight([{ span, tone: "amber" }]);
    this.#view.chosen?.(index, event);
  }
}

function control(name, { type, description, enum: options, shown }, value, set) {
  const label = (...children) => h("label", { title: description }, ...children);
  const text = name.length === 2 ? name.toUpperCase() : name.replaceAll("_", " ");
  if (type === "boolean") {
    const box = h("input", { type: "checkbox", checked: value, onchange: () => set(box.checked) });
    return label(box, text);
  }
  if (options) {
    const choices = options.map((option) => h("option", { value: option, selected: option === value }, shown?.[option] ?? option));
    return label(!shown && text, h("select", { ariaLabel: text, onchange: ({ target }) => set(target.value) }, choices));
  }
  const field = h("input", { type: "number", step: type === "integer" ? 1 : "any", value });
  const [min, max, step] = SLIDERS[name] ?? [];
  const slider = step && h("input", { type: "range", min, max, step, value, ariaLabel: `${text} slider` });
  for (const [input, other] of [[field, slider], [slider, field]]) {
    input?.addEventListener("input", () => {
      if (input.value === "") return;
      if (other) other.value = input.value;
      set(input.valueAsNumber);
    });
  }
  return h(".setting", null, label(text, field), slider);
}

export default function start(root, data) {
  const inspector = new Inspector(root);
  inspector.show(data);
  return (changed) => inspector.show(changed);
}
