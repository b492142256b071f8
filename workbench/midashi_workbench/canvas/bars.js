// The bars and boxes around the page. Each is described afresh from the screen's state.

import { commandNamed, COMMANDS, planOf } from "./commands.js";
import { button, h, keyLabel } from "./dom.js";
import { badge } from "./drawing.js";
import { t, tn } from "./i18n.js";
import { LAYER_NAMES, stateDot } from "./layers.js";
import { samePlace, unsaved } from "./outbox.js";
import { markProposal } from "./plans.js";

const divider = () => h("span.divider");

/** What a command would act on, or why it cannot act. */
function describe(command, screen) {
  const plan = planOf(command, screen);
  const refused = typeof plan === "string";
  return { refused, text: refused ? plan : (plan.name ?? command.help) };
}

/** One that cannot act stays in reach of the mouse and the keyboard, to say why. */
function commandButton(screen, command, label, { hint = true, ...properties } = {}) {
  if (typeof command === "string") command = commandNamed(command);
  const key = keyLabel(command.keys[0]);
  const { refused, text } = describe(command, screen);
  return button(label, hint && key, () => screen.run(command), {
    title: refused ? text : `${text} (${key})`,
    ariaDisabled: String(refused),
    onpointerenter: () => screen.pointAt(command),
    onpointerleave: () => screen.pointAt(null),
    ...properties,
  });
}

function iconButton(screen, id, icon, className = "icon") {
  const ariaLabel = commandNamed(id).help;
  return commandButton(screen, id, icon, { hint: false, ariaLabel, className });
}

export function pageBar(screen) {
  const { opened, editor, place } = screen;
  const title = [
    opened && h("span.faint.clipped.where", null, `${opened.position.join("/")} ${place.dataset}`),
    h("strong.clipped", null, opened?.title || place.page || t("Open a page")),
  ];
  const layerTab = ([layer, name]) => {
    const label = [stateDot(layer, editor?.marks.view.status), name];
    return commandButton(screen, layer, label, { ariaPressed: String(layer === editor?.layer) });
  };
  return [
    iconButton(screen, "previous", "‹"),
    commandButton(screen, "pages", title, { className: "page" }),
    iconButton(screen, "next", "›"),
    h(".tabs", null, Object.entries(LAYER_NAMES).map(layerTab)),
    h(".spacer"),
    saveState(screen),
    iconButton(screen, "undo", "↶"),
    iconButton(screen, "redo", "↷"),
    commandButton(screen, "history", t("History"), { hint: false }),
    commandButton(screen, "help", t("Help")),
  ];
}

function saveState(screen) {
  let [tone, text] = ["green", t("Saved")];
  // While the marks cannot be read, nobody knows whether the disk holds what is shown.
  if (screen.editor && screen.failure) [tone, text] = ["red", t("Unreadable")];
  if (unsaved.size || (screen.busy && screen.editor)) [tone, text] = ["grey", t("Saving…")];
  if ([...unsaved].some((outbox) => outbox.problem)) [tone, text] = ["red", t("Not saved")];
  return h(`span.save.${tone}`, { role: "status" }, text);
}

export function toolBar(screen) {
  const { editor } = screen;
  if (!editor) return [];
  const buttons = (group) =>
    group.filter(({ label }) => label).map((each) => commandButton(screen, each, each.label));
  return [
    ...buttons(COMMANDS[editor.layer]),
    ...buttons(COMMANDS.any),
    divider(),
    ...buttons(COMMANDS.select),
    divider(),
    commandButton(screen, "quick", t("Quick"), { ariaPressed: String(screen.quick) }),
  ];
}

export function finishBar(screen) {
  const { editor } = screen;
  if (!editor) return [];
  const [isDone, isSkipped] = [editor.state === "done", editor.state === "skipped"];
  return [
    commandButton(screen, "skip", isSkipped ? t("Skipped") : t("Skip"), {
      hint: false,
      ariaPressed: String(isSkipped),
    }),
    commandButton(screen, "done", isDone ? `✓ ${t("Done")}` : t("Done"), {
      className: isDone ? "" : "primary",
      ariaPressed: String(isDone),
    }),
  ];
}

export function hintBar(screen) {
  const { editor, frame } = screen;
  const zoom = `${Math.round(100 * frame.scale)}%`;
  return [
    editor && selectedMark(screen),
    ...hint(screen),
    h(".spacer"),
    editor && commandButton(screen, "zoom", zoom, { className: "quiet" }),
  ];
}

function selectedMark(screen) {
  const { editor } = screen;
  const { mark } = editor.selection;
  if (!mark) return null;
  const { tone, label } = badge(mark, editor.layer, { full: true });
  return h(
    `.selected.${tone}`,
    { role: "group", ariaLabel: t("Selected mark") },
    button(
      [h("span.badge", null, label), h("span.clipped", null, editor.quote(mark))],
      null,
      () => screen.frame.reveal(mark.span),
      {
        className: "quiet",
        title: t("Show the selected mark"),
      },
    ),
    iconButton(screen, "deselect", "×", "icon quiet"),
  );
}

function hint(screen) {
  const { editor, message, pointedAt } = screen;
  if (message) {
    const { text, isProblem } = message;
    const role = isProblem ? "alert" : "log";
    return [h(isProblem ? ".problem.clipped" : ".told.clipped", { role, title: text }, text)];
  }
  if (!editor) return [];
  if (pointedAt) return [h("span.clipped", null, describe(pointedAt, screen).text)];
  if (editor.offers?.proposals.length && (editor.previewing || editor.justMarked))
    return proposalChips(screen);
  const text = advice(screen);
  return [h("span.faint.clipped", { title: text }, text)];
}

function proposalChips(screen) {
  const { editor } = screen;
  const { justMarked, layer, offers } = editor;
  const counts = layer === "headings" || editor.isOnSectionTitle;
  const chip = (label, choice) => {
    const plan = () => markProposal(editor, { choice });
    return button(label, null, () => screen.run({ plan, waits: true }), {
      className: "chip",
      ariaPressed: String(choice === (justMarked?.choice ?? editor.choice)),
      onpointerenter: () => editor.previewing && editor.showProposal(choice),
    });
  };
  const count = (spans) => counts && h("span.faint", null, spans.length);
  return [
    h("span.faint.unbroken", null, justMarked ? t("Instead") : t("Proposed")),
    h(
      ".chips",
      null,
      justMarked && chip(t("Only this"), -1),
      offers.proposals.map(({ name, spans }, choice) => chip([name, count(spans)], choice)),
    ),
  ];
}

const ABOUT_A_MARK = {
  headings: t("← and → change its level. To end its scope, click the last line and press E."),
  repeats: t(
    "Drag its handle, or select the right lines and press F. M adds a block to its repeat.",
  ),
  segments: t("X cuts it above the selected line, and Shift X joins it to the one before."),
  content: t("Drag its handle to move its end. X leaves the selected lines out."),
};

function advice({ editor, quick }) {
  const { layer, opened } = editor;
  const { mark } = editor.selection;
  const reason = editor.marks.view.status[layer]?.reason;
  if (opened.read_only)
    return t("These are the marks of {name}. Only they can change them.", { name: opened.author });
  if (mark?.suggested) {
    const sure =
      mark.confidence >= 0
        ? t("{percent}% sure.", { percent: Math.round(100 * mark.confidence) })
        : "";
    const alike = t(
      "Y accepts it and U rejects it; A and Shift U do so for all alike. Or correct it.",
    );
    return `${sure} ${layer === "headings" ? alike : t("Y accepts it and U rejects it. Or correct it.")}`;
  }
  if (mark) return ABOUT_A_MARK[layer];
  if (reason) return t("Skipped: {reason}", { reason });
  if (quick)
    return t(
      "A click or drag marks at once, and a right click removes. With Ctrl, it only selects.",
    );
  return t("Click a line, drag over several, or use ↑ and ↓.");
}

const LIMITS = {
  headings: t("Partial gold: titles only."),
  repeats: t("Partial gold: the main list only."),
  content: t("This gold gives its main content as plain text, which is not shown here."),
};

/** Whether evaluation uses these marks, and what else to know before marking. */
export function aboutBox(screen) {
  const { editor } = screen;
  if (!editor) return [];
  const { layer, opened, place } = editor;
  const { uses, provenance, scored, limited } = editor.marks.record;
  const { counts, text, instead } = uses[layer] ?? {};
  const isGold = place.author === "gold";
  const adoptable = opened.read_only ? counts : instead && isGold;
  const adopt = isGold ? t("Copy them here") : t("Correct a copy in the gold record");
  const uncovered = editor.uncovered.length;
  const sheets = opened.missing_sheets;
  return [
    text && h(`p.notice.${counts ? "green" : instead ? "amber" : "grey"}`, null, text),
    limited[layer] && h("p.faint", null, LIMITS[layer]),
    scored[layer] && h("p.faint", null, t("Partial gold: what is hatched in grey was left out.")),
    provenance && h("p.faint.clipped", { title: provenance }, provenance),
    adoptable && button(adopt, null, () => screen.adopt()),
    sheets > 0 &&
      h(
        "p.notice.amber",
        null,
        tn(
          "{count} stylesheet was not saved with this page, so it may not look as it did.",
          "{count} stylesheets were not saved with this page, so it may not look as it did.",
          sheets,
        ),
      ),
    uncovered > 0 &&
      commandButton(
        screen,
        "uncovered",
        tn("{count} line is in no segment", "{count} lines are in no segment", uncovered),
        { className: "notice red" },
      ),
  ];
}

export function suggestionBox(screen) {
  const { editor, system } = screen;
  if (!editor || editor.opened.read_only || !Object.keys(editor.opened.systems).length) return [];
  const say = (text) => [h("p.faint", null, text)];
  if (!system) return [commandButton(screen, "check", t("Check suggestions"))];
  const { suggestions: given } = editor.marks.record;
  const name = editor.opened.systems[system];
  if (given.system !== system) return say(t("Waiting for {name}…", { name }));
  if (!given.layers.includes(editor.layer))
    return say(t("{name} suggests nothing for this layer.", { name }));
  const { length } = editor.suggestions;
  if (!length) return say(t("No suggestion is left to check."));
  return [
    commandButton(screen, "check", tn("{count} to check", "{count} to check", length)),
    commandButton(screen, "acceptAll", t("Accept all")),
    commandButton(screen, "accept", t("Accept")),
    commandButton(screen, "reject", t("Reject")),
  ];
}

/** What keeps edits from the disk, on this page or an earlier one. */
export function troubles(screen) {
  const failing = [...unsaved].filter((outbox) => outbox.problem);
  if (screen.offline && !failing.length) {
    const text = t(
      "The workbench cannot be reached. You can go on marking: this browser keeps your edits.",
    );
    return [h(".problem", { role: "alert" }, text)];
  }
  return failing.map((outbox) => {
    const { problem, place, edits } = outbox;
    const lost = samePlace(place, screen.place)
      ? tn("{count} edit not saved.", "{count} edits not saved.", edits.length)
      : tn(
          "{count} edit on {page} not saved.",
          "{count} edits on {page} not saved.",
          edits.length,
          place,
        );
    const resolve = (keep) => () =>
      outbox.resolve({ keep }).catch((error) => screen.refuse(error.message));
    const conflict = problem.status === 409;
    const outlook = conflict ? "" : t("This browser keeps them and goes on trying.");
    return h(
      ".problem.bar",
      { role: "alert" },
      h("span.spacer", null, h("strong", null, lost), ` ${problem.message} ${outlook}`),
      conflict && button(t("Apply mine on top"), null, resolve(true)),
      400 <= problem.status &&
        problem.status < 500 &&
        button(t("Discard mine"), null, resolve(false)),
    );
  });
}
