// What each editing command would do to the selection now. Each function gives a plan, whose `name`
// says what it acts on (see `Editor.apply`), or else, as a string, the reason why it cannot act.

import { t, tn } from "./i18n.js";
import { around, crosses, holds, same, touches } from "./spans.js";

export const NO_TEXT = t("Select a line on the page first.");
const NO_MARK = t("Select a mark first: click it, or press J.");

const spansOf = (rows) => rows.map((row) => row.span);
const accepted = (row) => ({ ...row, suggested: false });

/** Plans with the selected mark, unless the text selection has stopped on another. */
const onMark =
  (plan) =>
  (editor, options = {}) => {
    const { mark, span, touched } = editor.selection;
    if (!mark) return NO_MARK;
    const other = !touched.includes(mark) && touched.find((row) => holds(span, row.span));
    if (!other) return plan(editor, mark, options);
    const texts = { selected: editor.quote(mark), other: editor.quote(other) };
    return t("The selected mark is “{selected}”. Press Enter to select “{other}”.", texts);
  };

/** Why a span cannot be a mark, as far as the browser can tell. */
function obstacle(editor, span, moving = null) {
  const { layer } = editor;
  for (const row of editor.rows) {
    if (row === moving || row.suggested || !touches(row.span, span)) continue;
    const text = editor.quote(row);
    if (same(row.span, span) || (layer === "content" && holds(row.span, span)))
      return t("“{text}” is already marked.", { text });
    if (layer === "content" || (row.repeat && row.repeat === moving?.repeat)) continue;
    if (layer === "headings" || crosses(row.span, span))
      return t("That would cross the mark “{text}”.", { text });
  }
  return null;
}

/** A part of the content takes in those that it touches: `{whole, gone}`. */
function absorbing(editor, span, without = []) {
  const met = editor.rows.filter((row) => editor.layer === "content" && touches(row.span, span));
  const taken = met.filter((row) => !row.suggested && !without.some((s) => same(s, row.span)));
  return { whole: spansOf(taken).reduce(around, span), gone: spansOf(met) };
}

function marking(editor, name, { proposed, choice = -1, kind = "title", beside, instead_of = [] }) {
  const { layer, rows, selection } = editor;
  const [first, ...others] = proposed ?? [selection.span];
  const { whole, gone } = absorbing(editor, first, instead_of);
  const spans = [whole, ...others];
  const unused = rows.reduce((most, row) => Math.max(most, row.repeat ?? 0), 0) + 1;
  const repeat = layer === "repeats" ? (beside?.repeat ?? unused) : undefined;
  return {
    name,
    edit: { do: "mark", span: selection.span, proposed, kind, beside: beside?.span, instead_of },
    gone: [...instead_of, ...gone],
    added: spans.map((span) => ({ span, item: kind === "item", repeat })),
    select: spans.find((span) => touches(span, selection.span)) ?? whole,
    // What has joined other marks cannot be swapped for a proposal.
    justMarked: !beside &&
      same(whole, first) &&
      !editor.isOnSectionTitle && { spans, kind, choice },
  };
}

/** The selected text as a mark of its own. */
export function markOne(editor, { kind = "title" } = {}) {
  const { span } = editor.selection;
  if (!span) return NO_TEXT;
  const text = editor.quote(span);
  const names = {
    headings: t("Mark “{text}” as a title", { text }),
    repeats: t("Start a repeat with “{text}”", { text }),
    segments: t("Mark “{text}” as a segment", { text }),
    content: t("Add “{text}” to the main content", { text }),
  };
  const name = kind === "item" ? t("Mark “{text}” as an item", { text }) : names[editor.layer];
  return obstacle(editor, span) ?? marking(editor, name, { kind });
}

/** Marks the selected text, or gives the heading that it is another kind. */
export function markHeading(editor, { kind }) {
  const { span, touched } = editor.selection;
  const isHeading = (row) => same(row.span, span) || same(span, editor.lines.near(row.span[0]));
  const row = touched.find(isHeading);
  if (!row) return markOne(editor, { kind });
  if (!row.suggested && Boolean(row.item) === (kind === "item"))
    return t("“{text}” is already marked.", { text: editor.quote(row) });
  return { ...changingKind(editor, [row], kind), select: row.span };
}

function changingKind(editor, rows, kind) {
  const text = editor.quote(rows[0]);
  const one =
    kind === "item" ? t("Make “{text}” an item", { text }) : t("Make “{text}” a title", { text });
  return {
    name: rows.length > 1 ? t("Make {count} headings items", { count: rows.length }) : one,
    edit: { do: "setkind", spans: spansOf(rows), kind },
    added: rows.map((row) => ({ ...accepted(row), item: kind === "item" })),
  };
}

/** The selected text as one more block of the selected repeat. */
export function addBlock(editor) {
  const { span, mark, touched } = editor.selection;
  if (!span || !mark) return markOne(editor);
  if (touched.some((row) => row.repeat === mark.repeat))
    return t("That overlaps a block of this repeat. Press R to start a new one.");
  const values = { text: editor.quote(span), number: mark.repeat };
  const name = t("Add “{text}” to repeat R{number}", values);
  return obstacle(editor, span) ?? marking(editor, name, { beside: mark });
}

/** A proposal for the selected text, in place of what was just marked there. -1 is the text alone. */
export function markProposal(editor, { choice = editor.choice, kind } = {}) {
  const { offers, justMarked, selection, layer } = editor;
  const { span, mark } = selection;
  if (!span) return NO_TEXT;
  if (!editor.opened.proposing) return t("Proposals are off in this task.");
  const text = editor.quote(span);
  if (!offers) return { name: t("Mark what is proposed for “{text}”", { text }) };
  const proposed = offers.proposals[choice]?.spans;
  if (!proposed && choice >= 0)
    return offers.problem ?? t("Nothing more like “{text}” was found.", { text });
  if (offers.proposals[choice]?.cuts) return cut(editor, { lines: proposed });
  if (justMarked?.choice === choice) return t("“{text}” is already marked.", { text });
  const count = proposed?.length ?? 1;
  const names = {
    headings: tn("Mark {count} line like “{text}”", "Mark {count} lines like “{text}”", count, {
      text,
    }),
    content: t("Mark the main content from “{text}” on", { text }),
  };
  const name =
    names[layer] ??
    tn("Mark {count} block like “{text}”", "Mark {count} blocks like “{text}”", count, { text });
  kind ??= justMarked?.kind ?? (mark?.item && touches(mark.span, span) ? "item" : "title");
  return marking(editor, name, { proposed, choice, kind, instead_of: justMarked?.spans });
}

/** On a suggested heading, all alike are accepted; elsewhere they are marked. */
export function markAlike(editor) {
  const { mark, span } = editor.selection;
  const isSuggested = mark?.suggested && holds(span, mark.span) && editor.layer === "headings";
  return isSuggested ? accept(editor, { alike: true }) : markProposal(editor);
}

export function markAlikeItems(editor) {
  const { justMarked, selection } = editor;
  const { mark, touched } = selection;
  if (justMarked?.spans.length > 1) {
    const spans = new Set(justMarked.spans.map(String));
    const rows = editor.rows.filter((row) => spans.has(String(row.span)));
    if (rows.length) return changingKind(editor, rows, "item");
  }
  if (justMarked || !touched.includes(mark)) return markProposal(editor, { kind: "item" });
  const { edit, added } = changingKind(editor, [mark], "item");
  const name = t("Make “{text}” and all that look alike items", { text: editor.quote(mark) });
  return { name, edit: { ...edit, alike: true }, added, unforeseen: true };
}

export const shiftLevel = onMark((editor, mark, { by, alike = false }) => {
  const text = editor.quote(mark);
  if (!mark.pending && !mark.scope)
    return t("Some of these headings have no scope. Press Shift E to propose scopes.");
  if (by < 0 && mark.level === 1 && !alike && !editor.marks.outbox.edits.length)
    return t("That heading is at the top level.");
  const names = alike
    ? [t("Promote “{text}” and all alike", { text }), t("Demote “{text}” and all alike", { text })]
    : [t("Promote “{text}”", { text }), t("Demote “{text}”", { text })];
  // A heading that the server has not seen has no level yet, so the change itself is shown.
  const level = mark.level
    ? { level: Math.max(1, mark.level + by) }
    : { shifted: (mark.shifted ?? 0) + by };
  return {
    name: names[by < 0 ? 0 : 1],
    edit: { do: "shiftlevel", spans: [mark.span], by, alike },
    added: [{ ...accepted(mark), ...level }],
    unforeseen: alike,
  };
});

export function endScope(editor, { end = editor.selection.span?.[1] } = {}) {
  const { mark } = editor.selection;
  if (!mark) return t("Click a heading first, and then the last line of its scope.");
  if (end < mark.span[1]) return t("A scope cannot end before its heading does.");
  const texts = { text: editor.quote(mark), last: editor.quote(editor.lines.near(end - 1)) };
  return {
    name: t("End the scope of “{text}” after “{last}”", texts),
    edit: { do: "endscope", span: mark.span, end },
    added: [{ ...accepted(mark), scope: [mark.span[0], end] }],
    select: mark.span,
  };
}

export function proposeScopes(editor) {
  if (!editor.rows.length) return t("There are no headings yet.");
  return { name: t("Propose all scopes afresh"), edit: { do: "proposescopes" }, unforeseen: true };
}

export function fit(editor, { to = editor.selection.span } = {}) {
  const { mark } = editor.selection;
  if (!mark) return NO_MARK;
  const text = editor.quote(mark);
  if (to[0] >= to[1] || same(to, mark.span) || !touches(to, mark.span))
    return t("Select the text that “{text}” should have. It must overlap the mark.", { text });
  const { whole, gone } = absorbing(editor, to, [mark.span]);
  const covered = editor.whole(mark).filter((row) => row === mark || holds(to, row.span));
  return (
    obstacle(editor, to, mark) ?? {
      name: t("Fit “{text}” to the selected text", { text }),
      edit: { do: "resize", span: mark.span, to },
      gone: [...spansOf(covered), ...gone],
      added: [{ ...accepted(mark), span: whole, text: "" }],
      select: whole,
    }
  );
}

/** The handle of the selected mark was dragged. */
export function moveEnd(editor, { end }) {
  const { mark } = editor.selection;
  if (editor.layer === "headings" || !mark) return endScope(editor, { end });
  return fit(editor, { to: [mark.span[0], end] });
}

export const makeMain = onMark((editor, mark) => {
  if (mark.repeat === 1) return t("This repeat is the main list already.");
  const moved = (row) => ({ ...row, repeat: row.repeat === mark.repeat ? 1 : row.repeat + 1 });
  return {
    name: t("Make repeat R{number} the main list", { number: mark.repeat }),
    edit: { do: "makemain", span: mark.span },
    added: editor.rows.filter((row) => row.repeat <= mark.repeat).map(moved),
  };
});

/** The selected line, or each of the `lines`, starts a segment. */
export function cut(editor, { lines } = {}) {
  const { span } = editor.selection;
  if (!span) return NO_TEXT;
  const before = spansOf(editor.rows);
  const at = (lines ?? [span]).map(([start]) => start);
  const after = at.reduce((spans, offset) => cutAt(editor, spans, offset), before);
  if (after === before) return t("A segment already starts there.");
  const added = after.filter((each) => !before.includes(each));
  const text = editor.quote(span);
  return {
    name: lines
      ? tn(
          "Start a segment at {count} line like “{text}”",
          "Start a segment at {count} lines like “{text}”",
          at.length,
          { text },
        )
      : t("Start a segment at “{text}”", { text }),
    edit: { do: "cut", at },
    gone: before.filter((each) => !after.includes(each)),
    added: added.map((each) => ({ span: each })),
    select: added.find(([start]) => start === span[0]),
  };
}

function cutAt(editor, spans, at) {
  const outer = spans.findLast(([start, end]) => start <= at && at < end);
  const whole = outer ?? [0, editor.opened.text_length];
  const inner = spans.filter((other) => other !== outer && holds(whole, other));
  const start = Math.max(whole[0], ...inner.map(([, end]) => end).filter((end) => end <= at));
  const end = Math.min(whole[1], ...inner.map(([start]) => start).filter((start) => start > at));
  const halves = editor.lines.outside([start, end], [at, at]);
  if (!outer || inner.length) return [...spans, ...halves];
  return halves.length < 2 ? spans : [...spans.filter((other) => other !== outer), ...halves];
}

export const join = onMark((editor, mark) => {
  const isBefore = (row) => row.span[1] <= mark.span[0];
  const last = editor.rows.findLast(isBefore);
  const before = last && editor.rows.find((row) => isBefore(row) && holds(row.span, last.span));
  if (!before) return t("There is no segment before this one.");
  const [gone, whole] = [spansOf([before, mark]), around(before.span, mark.span)];
  const texts = { text: editor.quote(mark), other: editor.quote(before) };
  return {
    name: t("Join “{text}” to the segment “{other}”", texts),
    edit: { do: "join", spans: gone },
    gone,
    added: [{ span: whole }],
    select: whole,
  };
});

export function leaveOut(editor) {
  const { span, touched } = editor.selection;
  if (!span) return NO_TEXT;
  if (!touched.length) return t("That is not in the main content.");
  const rests = touched.flatMap((row) => editor.lines.outside(row.span, span));
  return {
    name: t("Leave “{text}” out of the main content", { text: editor.quote(span) }),
    edit: { do: "leaveout", span },
    gone: spansOf(touched),
    added: rests.map((rest) => ({ span: rest })),
  };
}

/** The marks that a drag over several of them has selected. */
export function dragTargets({ selection, lines }) {
  const { span, mark, touched } = selection;
  if (!span || same(span, mark?.span) || lines.in(span).length < 2) return [];
  return touched.filter((row) => holds(span, row.span));
}

export function remove(editor, { alike = false } = {}) {
  const rows = alike ? [] : dragTargets(editor);
  return rows.length ? removing(editor, rows) : removeMark(editor, { alike });
}

export function removing(editor, rows) {
  const name =
    rows.length === 1
      ? t("Remove “{text}”", { text: editor.quote(rows[0]) })
      : t("Remove the {count} marks within the selected text", { count: rows.length });
  return { name, edit: { do: "remove", spans: spansOf(rows) }, gone: spansOf(rows) };
}

const removeMark = onMark((editor, mark, { alike }) => {
  if (mark.suggested && (alike || !mark.repeat)) return reject(editor, { alike });
  if (alike && mark.repeat) {
    const name = t("Remove the whole repeat R{number}", { number: mark.repeat });
    return { ...removing(editor, editor.whole(mark)), name };
  }
  if (!alike || editor.layer !== "headings") return removing(editor, [mark]);
  return {
    name: t("Remove “{text}” and all that look alike", { text: editor.quote(mark) }),
    edit: { do: "remove", spans: [mark.span], alike },
    gone: [mark.span],
    unforeseen: true,
  };
});

const NO_SUGGESTION = t("Select a suggestion first: click it, or press C.");

/** Accepting and rejecting go on to the next suggestion. */
const checking =
  (plan) =>
  (editor, { alike = false } = {}) => {
    if (!editor.selection.mark?.suggested) return NO_SUGGESTION;
    return onMark((_, mark) => {
      const all = alike && editor.layer === "headings";
      const { verb, names, ...preview } = plan(editor.whole(mark), { text: editor.quote(mark) });
      const edit = { do: verb, spans: [mark.span], alike: all };
      return { name: names[+all], edit, ...preview, unforeseen: all, goesOn: true };
    })(editor);
  };

export const accept = checking((rows, values) => ({
  verb: "accept",
  names: [t("Accept “{text}”", values), t("Accept “{text}” and all that look alike", values)],
  added: rows.map(accepted),
}));

export const reject = checking((rows, values) => ({
  verb: "reject",
  names: [t("Reject “{text}”", values), t("Reject “{text}” and all that look alike", values)],
  gone: spansOf(rows),
}));

export function checkAll(editor, { accepting }) {
  const count = editor.suggestions.length;
  if (!count) return t("No suggestion is left to check.");
  const rows = editor.rows.filter((row) => row.suggested);
  if (!accepting) {
    const name = tn("Reject {count} suggestion", "Reject {count} suggestions", count);
    return { name, edit: { do: "reject", spans: [] }, gone: spansOf(rows) };
  }
  const name = tn("Accept {count} suggestion", "Accept {count} suggestions", count);
  return { name, edit: { do: "accept", spans: [] }, added: rows.map(accepted) };
}

export function setState(editor, { state, reason }) {
  const { layer } = editor;
  const lone = (row) => row.repeat && !row.suggested && editor.whole(row).length === 1;
  const single = state === "done" && editor.state !== "done" && editor.rows.find(lone);
  if (single)
    return t("The repeat at “{text}” has one block. Add one or remove it.", {
      text: editor.quote(single),
    });
  const names = { done: t("Finish this layer"), skipped: t("Skip this layer") };
  return {
    name: names[state] ?? t("Reopen this layer"),
    edit: { do: "setstatus", state, reason },
    preview: (view) => ({ ...view, status: { ...view.status, [layer]: { state, reason } } }),
  };
}
