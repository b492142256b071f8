// Everything that can be done on the Annotate screen, with its keys. Buttons and help come from here.

import { askAboutSuggestions, askToSkip, choosePage, showHelp, showHistory } from "./dialogs.js";
import { t } from "./i18n.js";
import { LAYER_NAMES } from "./layers.js";
import * as plans from "./plans.js";

const { NO_TEXT } = plans;
const bound = (plan, options) => (editor) => plan(editor, options);

const moveLine = (step, extend) => (editor) => ({ run: () => editor.moveLine(step, { extend }) });

const moveCharacter = (step) => (editor) => {
  const { span } = editor.selection;
  if (!span) return NO_TEXT;
  const end = Math.min(Math.max(span[0] + 1, span[1] + step), editor.opened.text_length);
  return { run: () => editor.selectText([span[0], end]) };
};

const grow = (step) => (editor) => {
  if (!editor.selection.span) return NO_TEXT;
  if (!editor.offers) return {};
  const span = editor.rung(step);
  if (span) return { run: () => editor.selectText(span) };
  if (editor.offers.problem) return editor.offers.problem;
  return step > 0 ? t("The whole page is selected.") : t("There is no smaller element inside.");
};

const moveMark = (step) => (editor) => {
  const row = editor.selection.neighbour(step);
  return row ? { run: () => editor.selectMark(row.span) } : t("There is no further mark.");
};

/** Enter selects the mark at the selected text, or else marks that text. */
function enter(editor, screen) {
  const { nearest, mark, span } = editor.selection;
  const isOther = nearest && nearest !== mark && span[0] <= nearest.span[0];
  if (isOther && nearest.span[1] <= span[1] && editor.lines.in(span).length === 1)
    return { run: () => editor.selectMark(nearest.span) };
  return planOf(commandFor("m", editor), screen);
}

function nextProposal(editor) {
  const { offers, justMarked, choice } = editor;
  const count = offers?.proposals.length;
  if (!count) return plans.markProposal(editor);
  const next = editor.previewing ? (choice + 1) % count : choice;
  if (!justMarked) return { run: () => editor.showProposal(next) };
  return plans.markProposal(editor, { choice: (justMarked.choice + 1) % count });
}

function checkNext(editor, screen) {
  const systems = Object.keys(editor.opened.systems);
  if (!systems.length) return t("Suggestions are off in this task.");
  if (!screen.system)
    return { run: () => screen.suggest(systems.includes("learned") ? "learned" : systems[0]) };
  if (!editor.suggestions.length) return t("No suggestion is left to check.");
  const { mark } = editor.selection;
  return { run: () => editor.nextSuggestion(mark?.suggested ? mark : null) };
}

/** A suggestion that was corrected is accepted by that, so the key only goes on. */
function accept(editor) {
  const { mark } = editor.selection;
  if (mark?.suggested || !mark?.system || !editor.suggestions.length) return plans.accept(editor);
  return { name: t("Go on to the next suggestion"), run: () => editor.nextSuggestion() };
}

function nextUncovered(editor) {
  const { uncovered, selection, lines } = editor;
  if (!uncovered.length) return t("No line is left out of the segments.");
  const left = new Set(uncovered);
  const firsts = uncovered.filter((line) => !left.has(lines.all[lines.indexAt(line[0]) - 1]));
  const line = firsts.find(([start]) => start > (selection.span?.[0] ?? -1)) ?? firsts[0];
  return { run: () => editor.selectText(line, line) };
}

const revert = (from, to) => (editor, screen) => {
  const { marks } = editor;
  const isUndo = from === "done";
  if (!marks[from].length)
    return isUndo ? t("There is nothing to undo.") : t("There is nothing to redo.");
  const { name, layer } = marks[from].at(-1).about;
  const values = { action: name, layer: LAYER_NAMES[layer] };
  const run = () => {
    editor.revert(marks[from], marks[to]);
    screen.tell(
      isUndo ? t("Undone in {layer}: {action}", values) : t("Redone in {layer}: {action}", values),
    );
  };
  return {
    name: isUndo ? t("Undo in {layer}: {action}", values) : t("Redo in {layer}: {action}", values),
    run,
  };
};

/** Unchecked suggestions are no marks, so nobody finishes without deciding on them. */
const finish =
  ({ goOn }) =>
  (editor, screen) => {
    if (editor.opened.read_only) return READ_ONLY;
    if (editor.state === "done" && !goOn) return plans.setState(editor, { state: "in progress" });
    const plan = plans.setState(editor, { state: "done" });
    if (typeof plan === "string") return plan;
    const done = () => screen.finish({ goOn });
    const unchecked = editor.suggestions.length && editor.state !== "done";
    return { run: unchecked ? () => askAboutSuggestions(screen, done) : done };
  };

const turn = (way, atEnd) => (editor, screen) => {
  if (!screen.opened?.[way]) return atEnd;
  return screen.offline ? OFFLINE : { run: () => screen.turn(way) };
};

const READ_ONLY = t("These marks are read-only.");
const OFFLINE = t("That needs the workbench, which cannot be reached.");

const MARK_ALIKE = { keys: ["a"], waits: true, plan: plans.markAlike };
const onLayer = (layer, commands) => commands.map((command) => ({ ...command, layer }));

/**
 * `plan(editor, screen)` gives an edit (see plans.js), `{name, run}`, or the reason why it cannot.
 * One that `waits` is planned once the server has said what it offers for the selection.
 * Those with a `label` are buttons. The first of `keys` is the one shown.
 */
export const COMMANDS = {
  select: [
    { keys: ["ArrowDown"], help: t("Next line"), plan: moveLine(1) },
    { keys: ["ArrowUp"], help: t("Previous line"), plan: moveLine(-1) },
    { keys: ["Shift+ArrowDown"], help: t("One line more"), plan: moveLine(1, true) },
    { keys: ["Shift+ArrowUp"], help: t("One line fewer"), plan: moveLine(-1, true) },
    { keys: ["."], help: t("One character more"), plan: moveCharacter(1) },
    { keys: [","], help: t("One character fewer"), plan: moveCharacter(-1) },
    {
      keys: ["g"],
      label: t("Grow"),
      help: t("Grow to the element around it"),
      waits: true,
      plan: grow(1),
    },
    {
      keys: ["s"],
      label: t("Shrink"),
      help: t("Shrink to the element inside"),
      waits: true,
      plan: grow(-1),
    },
    { keys: ["j"], help: t("Next mark or suggestion"), plan: moveMark(1) },
    { keys: ["k"], help: t("Previous mark or suggestion"), plan: moveMark(-1) },
    { keys: ["Enter"], help: t("Select the mark on this line, or mark it"), plan: enter },
    {
      id: "deselect",
      keys: ["Escape"],
      help: t("Select nothing"),
      plan: (editor) => ({ run: () => editor.selectText(null) }),
    },
  ],
  headings: onLayer("headings", [
    {
      keys: ["m"],
      label: t("Title"),
      help: t("Mark a title"),
      plan: bound(plans.markHeading, { kind: "title" }),
    },
    {
      keys: ["i"],
      label: t("Item"),
      help: t("Mark an item"),
      plan: bound(plans.markHeading, { kind: "item" }),
    },
    { ...MARK_ALIKE, label: t("All alike"), help: t("Mark every line that looks like this") },
    { keys: ["Shift+i"], help: t("The same, as items"), waits: true, plan: plans.markAlikeItems },
    {
      keys: ["ArrowLeft"],
      label: t("Promote"),
      help: t("One level up"),
      plan: bound(plans.shiftLevel, { by: -1 }),
    },
    {
      keys: ["ArrowRight"],
      label: t("Demote"),
      help: t("One level down"),
      plan: bound(plans.shiftLevel, { by: 1 }),
    },
    {
      keys: ["Shift+ArrowLeft"],
      help: t("Up, with all that look alike"),
      plan: bound(plans.shiftLevel, { by: -1, alike: true }),
    },
    {
      keys: ["Shift+ArrowRight"],
      help: t("Down, with all that look alike"),
      plan: bound(plans.shiftLevel, { by: 1, alike: true }),
    },
    {
      keys: ["e"],
      label: t("End scope"),
      help: t("End the selected heading's scope here"),
      plan: bound(plans.endScope),
    },
    { keys: ["Shift+e"], help: t("Propose all scopes afresh"), plan: plans.proposeScopes },
  ]),
  repeats: onLayer("repeats", [
    { ...MARK_ALIKE, label: t("Whole repeat"), help: t("Mark the repeat of this block") },
    {
      keys: ["m"],
      label: t("Add block"),
      help: t("Add a block to the selected repeat"),
      plan: plans.addBlock,
    },
    {
      keys: ["r"],
      label: t("New repeat"),
      help: t("Start a repeat with this block"),
      plan: bound(plans.markOne),
    },
    {
      keys: ["l"],
      label: t("Main list"),
      help: t("Make this repeat the main list"),
      plan: bound(plans.makeMain),
    },
  ]),
  segments: onLayer("segments", [
    {
      keys: ["x"],
      label: t("Cut above"),
      help: t("Start a segment at this line"),
      plan: bound(plans.cut),
    },
    {
      keys: ["Shift+x"],
      label: t("Join above"),
      help: t("Join this segment to the one before"),
      plan: bound(plans.join),
    },
    { keys: ["m"], label: t("Segment"), help: t("Mark a segment"), plan: bound(plans.markOne) },
    {
      ...MARK_ALIKE,
      label: t("All alike"),
      help: t("Cut above every line like this, or mark all like blocks"),
    },
    {
      id: "uncovered",
      keys: ["w"],
      help: t("Next text that is in no segment"),
      plan: nextUncovered,
    },
  ]),
  content: onLayer("content", [
    {
      ...MARK_ALIKE,
      label: t("From here on"),
      help: t("Mark the main content from its first line"),
    },
    { keys: ["m"], label: t("Add"), help: t("Add the selected text"), plan: bound(plans.markOne) },
    {
      keys: ["x"],
      label: t("Leave out"),
      help: t("Leave the selected text out"),
      plan: plans.leaveOut,
    },
  ]),
  any: [
    {
      keys: ["f"],
      label: t("Fit"),
      help: t("Fit the selected mark to the selected text"),
      plan: bound(plans.fit),
    },
    {
      keys: ["Delete", "Backspace"],
      label: t("Remove"),
      help: t("Remove the selected mark"),
      plan: bound(plans.remove),
    },
    {
      keys: ["Shift+Delete", "Shift+Backspace"],
      help: t("Remove all alike, or the whole repeat"),
      plan: bound(plans.remove, { alike: true }),
    },
    { keys: ["v"], help: t("Try the next proposal"), waits: true, plan: nextProposal },
    {
      id: "quick",
      keys: ["q"],
      help: t("Quick marking: a click or drag marks at once"),
      plan: (editor, screen) => ({ run: () => (screen.quick = !screen.quick) }),
    },
    { id: "undo", keys: ["Ctrl+z"], help: t("Undo"), plan: revert("done", "undone") },
    {
      id: "redo",
      keys: ["Ctrl+Shift+z", "Ctrl+y"],
      help: t("Redo"),
      plan: revert("undone", "done"),
    },
  ],
  suggestions: [
    {
      id: "check",
      keys: ["c"],
      help: t("Check suggestions, the least sure first"),
      plan: checkNext,
    },
    { id: "accept", keys: ["y"], help: t("Accept this one, and go on"), plan: accept },
    { id: "reject", keys: ["u"], help: t("Reject this one, and go on"), plan: bound(plans.reject) },
    {
      keys: ["Shift+u"],
      help: t("Reject all that look alike"),
      plan: bound(plans.reject, { alike: true }),
    },
    {
      id: "acceptAll",
      keys: ["Shift+y"],
      help: t("Accept all that are left"),
      plan: bound(plans.checkAll, { accepting: true }),
    },
  ],
  page: [
    ...Object.entries(LAYER_NAMES).map(([layer, name], index) => ({
      id: layer,
      keys: [`${index + 1}`],
      help: t("Work on the layer {layer}", { layer: name }),
      plan: (editor) =>
        editor.opened.layers.includes(layer)
          ? { run: () => editor.setLayer(layer) }
          : t("This task does not ask for that layer."),
    })),
    {
      id: "done",
      keys: ["d"],
      help: t("This layer is done, or is not after all"),
      plan: finish({ goOn: false }),
    },
    { keys: ["Shift+d"], help: t("Done, and on to the next page"), plan: finish({ goOn: true }) },
    {
      id: "skip",
      keys: ["Shift+s"],
      help: t("Skip this layer, with a reason"),
      plan: (editor, screen) =>
        editor.opened.read_only ? READ_ONLY : { run: () => askToSkip(screen) },
    },
    {
      id: "history",
      keys: ["h"],
      help: t("Earlier revisions"),
      plan: (editor, screen) => (screen.offline ? OFFLINE : { run: () => showHistory(screen) }),
    },
    {
      id: "zoom",
      keys: ["z"],
      help: t("Zoom in or out"),
      plan: (editor, screen) => ({ run: () => screen.toggleZoom() }),
    },
    ...[
      {
        id: "next",
        keys: ["n"],
        help: t("Next page"),
        plan: turn("next", t("This is the last page.")),
      },
      {
        id: "previous",
        keys: ["p"],
        help: t("Previous page"),
        plan: turn("previous", t("This is the first page.")),
      },
      {
        id: "pages",
        keys: ["o"],
        help: t("Open another page or dataset"),
        plan: (editor, screen) => (screen.offline ? OFFLINE : { run: () => choosePage(screen) }),
      },
      {
        id: "help",
        keys: ["?"],
        help: t("This help"),
        plan: (editor, screen) => ({ run: () => showHelp(screen, COMMANDS) }),
      },
    ].map((command) => ({ ...command, always: true })),
  ],
};

export const ALL_COMMANDS = Object.values(COMMANDS).flat();
export const commandNamed = (id) => ALL_COMMANDS.find((command) => command.id === id);

export const commandFor = (key, editor) =>
  ALL_COMMANDS.find(({ keys, layer }) => keys.includes(key) && (!layer || layer === editor?.layer));

/** A command's plan, or the reason why it cannot act. Buttons, keys and the mouse all ask here. */
export function planOf(command, screen) {
  const { editor } = screen;
  if (!editor && !command.always) return t("No page is open.");
  const plan = command.plan(editor, screen);
  if (plan.edit && editor.opened.read_only) return READ_ONLY;
  // Without the server's answer, the screen could not show what would be stored.
  return plan.unforeseen && screen.offline ? OFFLINE : plan;
}
