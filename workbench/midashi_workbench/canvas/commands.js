// Everything that can be done on the Annotate screen, with its keys. Buttons and help come from here.

import { askToSkip, choosePage, showHelp, showHistory } from "./dialogs.js";
import { same } from "./marks.js";

export const LAYERS = ["headings", "repeats", "segments"];

const selected = (editor) => editor.selection;
const onMark = (editor) => editor.targets().length > 0;
const proposing = (editor) => editor.selection && editor.opened.proposing;
const suggestedHere = (editor) => editor.targets(editor.selection, editor.suggestions).slice(0, 1);

/**
 * `run(editor, screen)` is offered in `layers` (default: all) while `when(editor, screen)` holds.
 * Those with a `label` are buttons of the toolbar. The first of `keys` is the one shown.
 */
export const COMMANDS = {
  Select: [
    { keys: ["ArrowDown"], help: "Next line", run: (e) => e.moveLine(1) },
    { keys: ["ArrowUp"], help: "Previous line", run: (e) => e.moveLine(-1) },
    {
      keys: ["Shift+ArrowDown"],
      help: "One line more",
      run: (e) => e.moveLine(1, { extend: true }),
    },
    {
      keys: ["Shift+ArrowUp"],
      help: "One line fewer",
      run: (e) => e.moveLine(-1, { extend: true }),
    },
    { keys: ["."], help: "One character more", when: selected, run: (e) => e.moveCharacter(1) },
    { keys: [","], help: "One character fewer", when: selected, run: (e) => e.moveCharacter(-1) },
    {
      keys: ["g"],
      label: "Grow",
      help: "Grow to the element around it",
      when: selected,
      run: (e) => e.grow(1),
    },
    {
      keys: ["s"],
      label: "Shrink",
      help: "Shrink to the element inside",
      when: selected,
      run: (e) => e.grow(-1),
    },
    { keys: ["j"], help: "Next mark or suggestion", run: (e) => e.moveMark(1) },
    { keys: ["k"], help: "Previous mark or suggestion", run: (e) => e.moveMark(-1) },
    { keys: ["Escape"], help: "Select nothing", run: (e) => e.select(null) },
  ],
  Headings: [
    {
      keys: ["m", "Enter"],
      label: "Title",
      help: "Mark a title",
      when: selected,
      run: (e) => e.mark(),
    },
    {
      keys: ["i"],
      label: "Item",
      help: "Mark an item",
      when: selected,
      run: (e) => e.mark({ kind: "item" }),
    },
    {
      keys: ["a"],
      label: "All alike",
      help: "Mark every line that looks like this",
      when: proposing,
      run: (e) => e.markAlike(),
    },
    {
      keys: ["Shift+i"],
      help: "The same, as items",
      when: proposing,
      run: (e) => e.markAlike({ kind: "item" }),
    },
    {
      keys: ["ArrowLeft"],
      label: "Promote",
      help: "One level up",
      when: onMark,
      run: (e) => e.shiftLevel(-1),
    },
    {
      keys: ["ArrowRight"],
      label: "Demote",
      help: "One level down",
      when: onMark,
      run: (e) => e.shiftLevel(1),
    },
    {
      keys: ["Shift+ArrowLeft"],
      help: "Up, with all that look alike",
      when: onMark,
      run: (e) => e.shiftLevel(-1, { alike: true }),
    },
    {
      keys: ["Shift+ArrowRight"],
      help: "Down, with all that look alike",
      when: onMark,
      run: (e) => e.shiftLevel(1, { alike: true }),
    },
    {
      keys: ["e"],
      label: "End scope",
      help: "End the last selected heading's scope here",
      when: (e) => e.selection && e.rows[0]?.span[0] <= e.selection[0],
      run: (e) => e.endScope(),
    },
    {
      keys: ["Shift+e"],
      help: "Propose all scopes afresh",
      when: (e) => e.rows.length,
      run: (e) => e.edit({ do: "proposescopes" }),
    },
  ].map((command) => ({ ...command, layers: ["headings"] })),
  Repeats: [
    {
      keys: ["a"],
      label: "Whole repeat",
      help: "Mark the repeat of this block",
      when: proposing,
      run: (e) => e.markAlike(),
    },
    {
      keys: ["m", "Enter"],
      label: "Add block",
      help: "Add a block to the last selected repeat",
      when: selected,
      run: (e) => e.mark(),
    },
    {
      keys: ["r"],
      label: "New repeat",
      help: "Start a repeat with this block",
      when: selected,
      run: (e) => e.mark({ alone: true }),
    },
    {
      keys: ["l"],
      label: "Main list",
      help: "Make this repeat the main list",
      when: (e) => e.targets()[0]?.repeat > 1,
      run: (e) => e.edit({ do: "makemain", span: e.targets()[0].span }),
    },
  ].map((command) => ({ ...command, layers: ["repeats"] })),
  Segments: [
    {
      keys: ["m", "Enter"],
      label: "Segment",
      help: "Mark a segment",
      when: selected,
      run: (e) => e.mark(),
    },
    {
      keys: ["a"],
      label: "All alike",
      help: "Mark every segment like this",
      when: proposing,
      run: (e) => e.markAlike(),
    },
    {
      keys: ["x"],
      label: "Cut above",
      help: "Start a segment at this line",
      when: selected,
      run: (e) => e.edit({ do: "cut", at: e.selection[0] }),
    },
  ].map((command) => ({ ...command, layers: ["segments"] })),
  "Any layer": [
    {
      keys: ["f"],
      label: "Fit",
      help: "Fit the mark to the selection",
      when: (e) => onMark(e) && !same(e.targets()[0].span, e.selection),
      run: (e) => e.fit(),
    },
    {
      keys: ["Delete", "Backspace"],
      label: "Remove",
      help: "Remove the selected marks",
      when: onMark,
      run: (e) => e.remove(),
    },
    {
      keys: ["Shift+Delete", "Shift+Backspace"],
      help: "Remove all alike, or the whole repeat",
      when: onMark,
      run: (e) => e.remove({ alike: true }),
    },
    {
      keys: ["v"],
      help: "Try the next proposal",
      when: (e) => e.offers.proposals.length,
      run: (e) => e.nextProposal(),
    },
    {
      keys: ["y"],
      help: "Accept this suggestion",
      when: (e) => suggestedHere(e).length,
      run: (e) => e.accept(suggestedHere(e)),
    },
    {
      id: "acceptAll",
      keys: ["Shift+y"],
      help: "Accept all suggestions",
      when: (e) => e.suggestions.length,
      run: (e) => e.accept(e.suggestions),
    },
    {
      id: "quick",
      keys: ["q"],
      help: "Quick marking: a click or drag marks at once",
      run: (e, screen) => screen.toggleQuick(),
    },
    {
      id: "undo",
      keys: ["Ctrl+z"],
      help: "Undo",
      when: (e) => e.marks.done.length,
      run: (e) => e.undo(),
    },
    {
      id: "redo",
      keys: ["Ctrl+Shift+z", "Ctrl+y"],
      help: "Redo",
      when: (e) => e.marks.undone.length,
      run: (e) => e.undo({ redo: true }),
    },
  ],
  Page: [
    ...LAYERS.map((layer, index) => ({
      id: layer,
      keys: [`${index + 1}`],
      help: `Work on ${layer}`,
      when: (e) => e.opened.layers.includes(layer),
      run: (e) => e.setLayer(layer),
    })),
    {
      id: "done",
      keys: ["d"],
      help: "This layer is done, or is not after all",
      run: (e) => e.setState(e.state === "done" ? "in progress" : "done"),
    },
    {
      keys: ["Shift+d"],
      help: "Done, and on to the next page",
      run: (e, screen) => screen.finishAndGoOn(),
    },
    {
      id: "skip",
      keys: ["Shift+s"],
      help: "Skip this layer, with a reason",
      run: (e, screen) => askToSkip(screen),
    },
    {
      id: "history",
      keys: ["h"],
      help: "Earlier revisions",
      run: (e, screen) => showHistory(screen),
    },
    { id: "zoom", keys: ["z"], help: "Zoom in or out", run: (e, screen) => screen.toggleZoom() },
    ...[
      {
        id: "next",
        keys: ["n"],
        help: "Next page",
        when: (e, s) => s.opened?.next,
        run: (e, s) => s.turn("next"),
      },
      {
        id: "previous",
        keys: ["p"],
        help: "Previous page",
        when: (e, s) => s.opened?.previous,
        run: (e, s) => s.turn("previous"),
      },
      {
        id: "pages",
        keys: ["o"],
        help: "Open another page or dataset",
        run: (e, screen) => choosePage(screen),
      },
      {
        id: "help",
        keys: ["?"],
        help: "This help",
        run: (e, screen) => showHelp(screen, COMMANDS),
      },
    ].map((command) => ({ ...command, always: true })),
  ],
};

export const ALL_COMMANDS = Object.values(COMMANDS).flat();
export const commandNamed = (id) => ALL_COMMANDS.find((command) => command.id === id);

export function isOffered(command, screen) {
  const { editor } = screen;
  if (!editor && !command.always) return false;
  if (command.layers && !command.layers.includes(editor.layer)) return false;
  return Boolean(command.when?.(editor, screen) ?? true);
}
