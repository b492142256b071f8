// The bars around the page. Each is described afresh from the screen's state, at a fixed height.

import { commandNamed, COMMANDS, isOffered, LAYERS } from "./commands.js";
import { stateDot } from "./dialogs.js";
import { button, h, keyLabel, plural } from "./dom.js";
import { same } from "./marks.js";
import { samePlace, unsaved } from "./outbox.js";

const ONLY = { headings: "titles only", repeats: "main list only" };
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const divider = () => h("span.divider");

function commandButton(screen, command, label, { hint = true, ...properties } = {}) {
  if (typeof command === "string") command = commandNamed(command);
  const key = keyLabel(command.keys[0]);
  return button(label, hint && key, () => screen.run(command), {
    title: `${command.help} (${key})`,
    disabled: !isOffered(command, screen),
    ...properties,
  });
}

function iconButton(screen, id, icon, ariaLabel) {
  return commandButton(screen, id, icon, { hint: false, ariaLabel, className: "icon" });
}

export function pageBar(screen) {
  const { opened, editor, place } = screen;
  const title = [
    opened && h("span.faint", null, `${place.dataset} ${opened.position.join("/")}`),
    h("strong.clipped", null, opened?.title || place.page || "Open a page"),
  ];
  const layerTab = (layer) => {
    const label = [stateDot(layer, editor?.marks.view.status), capital(layer)];
    return commandButton(screen, layer, label, { ariaPressed: String(layer === editor?.layer) });
  };
  return [
    iconButton(screen, "previous", "‹", "Previous page"),
    commandButton(screen, "pages", title, { className: "page" }),
    iconButton(screen, "next", "›", "Next page"),
    h(".tabs", null, LAYERS.map(layerTab)),
    h(".spacer"),
    saveState(),
    iconButton(screen, "undo", "↶", "Undo"),
    iconButton(screen, "redo", "↷", "Redo"),
    commandButton(screen, "history", "History", { hint: false }),
    commandButton(screen, "help", "Help"),
  ];
}

function saveState() {
  const failing = [...unsaved].some((outbox) => outbox.problem);
  const [tone, text] = failing
    ? ["red", "Not saved"]
    : unsaved.size
      ? ["grey", "Saving…"]
      : ["green", "Saved"];
  return h(`span.save.${tone}`, { role: "status" }, text);
}

export function toolBar(screen) {
  const { editor } = screen;
  if (!editor) return [];
  const readOnly = editor.opened.read_only ? { disabled: true } : {};
  const buttons = (group, properties) =>
    group
      .filter((command) => command.label)
      .map((command) => commandButton(screen, command, command.label, properties));
  const pressed = (is) => ({ ariaPressed: String(is), ...readOnly });
  const isDone = editor.state === "done";
  return [
    ...buttons(COMMANDS[capital(editor.layer)], readOnly),
    ...buttons(COMMANDS["Any layer"], readOnly),
    divider(),
    ...buttons(COMMANDS.Select),
    divider(),
    commandButton(screen, "quick", "Quick", pressed(screen.quick)),
    h(".spacer"),
    commandButton(screen, "skip", editor.state === "skipped" ? "Skipped" : "Skip", {
      hint: false,
      ...pressed(editor.state === "skipped"),
    }),
    commandButton(screen, "done", isDone ? "✓ Done" : "Done", {
      className: isDone ? "" : "primary",
      ...pressed(isDone),
    }),
  ];
}

export function hintBar(screen) {
  const { editor } = screen;
  if (!editor) return [];
  const zoom = commandButton(screen, "zoom", `${Math.round(100 * screen.frame.scale)}%`, {
    className: "quiet",
  });
  return [...hint(screen), h(".spacer"), zoom];
}

function hint(screen) {
  const { editor } = screen;
  const { proposals } = editor.offers;
  if (editor.message)
    return [h(".problem.clipped", { role: "alert", title: editor.message }, editor.message)];
  const suggested = editor.suggestions.some((row) => same(row.span, editor.selection));
  if (suggested)
    return [h("span.faint", null, "Y accepts this suggestion; J goes on to the next.")];
  if (proposals.length && (editor.previewing || editor.tried)) {
    const chip = ({ name, spans }, choice) =>
      button(
        [name, editor.layer === "headings" && h("span.faint", null, spans.length)],
        null,
        () => editor.markAlike({ choice }),
        {
          className: "chip",
          ariaPressed: String(choice === editor.choice && editor.tried?.edit.do !== "mark"),
          onpointerenter: () =>
            editor.previewing && choice !== editor.choice && editor.showProposal(choice),
        },
      );
    const single =
      editor.tried &&
      button("Only this", "M", () => editor.mark(), {
        className: "chip",
        ariaPressed: String(editor.tried.edit.do === "mark"),
      });
    return [
      h("span.faint", null, editor.tried ? "Marked" : "Proposed"),
      ...proposals.map(chip),
      single,
    ];
  }
  return [h("span.faint.clipped", null, advice(screen))];
}

function advice({ editor, quick }) {
  const { layer, opened, joining } = editor;
  const reason = editor.marks.view.status[layer]?.reason;
  if (opened.read_only)
    return `These are the marks of ${opened.author}. Only they can change them.`;
  if (joining)
    return `M adds this block to repeat ${joining.repeat}; R starts a new repeat with it.`;
  if (editor.targets().length && layer === "headings") {
    return "← and → change its level, with Shift for all alike. Drag the handle at the end of its scope, or click a line and press E.";
  }
  if (editor.targets().length)
    return "Drag the handle to move its end, or select the right lines and press F.";
  if (reason) return `Skipped: ${reason}`;
  if (quick)
    return "Quick marking: a click or drag marks at once, and a right click removes. Hold Ctrl to only select.";
  return "Click a line, drag over several, or use ↑ and ↓.";
}

/** Whose marks are shown, and whether evaluation uses them. */
export function standingBox(screen) {
  const { editor } = screen;
  if (!editor) return [];
  const { standing, provenance, scored, only } = editor.marks.record;
  const { counts, text, instead } = standing[editor.layer] ?? {};
  const partial = [
    only[editor.layer] && ONLY[editor.layer],
    scored && "hatched parts left out",
  ].filter(Boolean);
  const adoptable = editor.opened.read_only ? counts : instead && editor.place.author === "gold";
  return [
    text && h(`p.standing.${counts ? "green" : instead ? "amber" : "grey"}`, null, text),
    partial.length > 0 && h("p.faint", null, `Partial gold: ${partial.join("; ")}.`),
    provenance && h("p.faint.clipped", { title: provenance }, provenance),
    adoptable &&
      editor.place.author !== "gold" &&
      button("Correct a copy in the gold record", null, () => screen.adopt()),
    adoptable &&
      editor.place.author === "gold" &&
      button("Copy them here", null, () => screen.adopt()),
  ];
}

/** What keeps edits from the disk, on this page or an earlier one. */
export function troubles(screen) {
  const failing = [...unsaved].filter((outbox) => outbox.problem);
  return failing.map((outbox) => {
    const { problem, place, edits } = outbox;
    const where = samePlace(place, screen.place) ? "" : ` on ${place.page}`;
    const resolve = (keep) => () =>
      outbox.resolve({ keep }).catch((error) => screen.say(error.message));
    const conflict = problem.status === 409;
    const outlook = conflict ? "" : " This browser keeps them and goes on trying.";
    return h(
      ".problem.bar",
      { role: "alert" },
      h(
        "span.spacer",
        null,
        h("strong", null, `${plural(edits.length, "edit")}${where} not saved. `),
        problem.message,
        outlook,
      ),
      conflict && button("Apply mine on top", null, resolve(true)),
      400 <= problem.status && problem.status < 500 && button("Discard mine", null, resolve(false)),
    );
  });
}
