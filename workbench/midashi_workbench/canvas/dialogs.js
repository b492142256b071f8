// The Annotate screen's dialogs: help, pages, history, and questions before Skip and Done.

import { get, pathOf } from "./api.js";
import { button, fill, h, keyLabel, keyName } from "./dom.js";
import { t, tn } from "./i18n.js";
import { LAYER_NAMES, stateDot } from "./layers.js";
import { apiPath } from "./outbox.js";
import { checkAll, setState } from "./plans.js";

const LISTED_REVISIONS = 200;
const MOUSE = [
  [t("Click"), t("Select a line and the mark on it")],
  [t("Click again"), t("Select the mark around that one")],
  [t("Drag"), t("Select lines, or part of one")],
  [t("Alt drag"), t("Select characters")],
  [t("Shift click"), t("Extend the selected text")],
  [t("Ctrl click"), t("Select a line and keep the selected mark")],
  [t("Right click"), t("Remove the mark under the pointer")],
  [t("Drag handle"), t("Move the end of a scope or a mark")],
];
const GROUP_NAMES = {
  select: t("Selecting"),
  ...LAYER_NAMES,
  any: t("Any layer"),
  suggestions: t("Suggestions"),
  page: t("Page"),
};

function openDialog(screen, title, kind, ...content) {
  const dialog = h(
    `dialog.${kind}`,
    {
      ariaLabel: title,
      onclose: () => dialog.remove(),
      onmousedown: (event) => {
        if (event.target === dialog) dialog.close();
      },
    },
    h(
      ".dialog",
      null,
      h(
        ".bar",
        null,
        h("h2.spacer", null, title),
        button(t("Close"), "Esc", () => dialog.close()),
      ),
      ...content,
    ),
  );
  screen.root.append(dialog);
  dialog.showModal();
  return dialog;
}

export function showHelp(screen, commands) {
  const section = (title, rows) =>
    h(
      "section",
      null,
      h("h3", null, title),
      rows.map(([key, help]) => h(".bar", null, h("span", null, h("kbd", null, key)), help)),
    );
  const groups = Object.entries(commands).map(([name, group]) =>
    section(
      GROUP_NAMES[name],
      group.map(({ keys, help }) => [keyLabel(keys[0]), help]),
    ),
  );
  const link = h(
    "a",
    {
      href: `/guideline?${new URLSearchParams({ dataset: screen.place.dataset })}`,
      target: "_blank",
    },
    t("The guideline says what to mark."),
  );
  const note = h("p.faint", null, t("Every edit saves itself."), " ", link);
  openDialog(
    screen,
    t("Keys and mouse"),
    "help",
    note,
    h(".columns", null, section(t("Mouse"), MOUSE), groups),
  );
}

export function askToSkip(screen) {
  const { editor } = screen;
  const reason = h("input.spacer", {
    required: true,
    pattern: ".*\\S.*",
    autofocus: true,
    ariaLabel: t("Reason"),
    placeholder: t("Why? Such as: the page is broken"),
    value: editor.marks.view.status[editor.layer]?.reason ?? "",
  });
  const plan = () => setState(editor, { state: "skipped", reason: reason.value });
  const onsubmit = () => void screen.run({ plan });
  const form = h(
    "form.bar",
    { method: "dialog", onsubmit },
    reason,
    h("button.primary", null, t("Skip")),
  );
  const title = t("Skip the layer {layer} of this page", { layer: LAYER_NAMES[editor.layer] });
  openDialog(screen, title, "narrow", form);
}

/** `then` follows the answer, unless the dialog is closed without one. */
export function askAboutSuggestions(screen, then) {
  const { length } = screen.editor.suggestions;
  const choice = (label, accepting, properties) => {
    const choose = () => {
      dialog.close();
      screen.run({ plan: (editor) => checkAll(editor, { accepting }) });
      screen.act(then);
    };
    return button(label, accepting ? "Enter" : "U", choose, properties);
  };
  const reject = choice(t("Reject them and finish"), false);
  const dialog = openDialog(
    screen,
    tn("{count} suggestion is unchecked", "{count} suggestions are unchecked", length),
    "narrow",
    h("p", null, t("A suggestion becomes a mark only when it is accepted.")),
    h(
      ".bar",
      null,
      choice(t("Accept them and finish"), true, { className: "primary", autofocus: true }),
      reject,
    ),
  );
  dialog.onkeydown = (event) => {
    if (keyName(event) === "u") reject.click();
  };
}

function historyLine({ summary, values }) {
  if (!values) return summary ? t(summary) : t("Stored");
  const line = t(summary, values);
  const change =
    values.marks > 1 ? t("{change} ({count} in all)", { change: line, count: values.marks }) : line;
  return values.layer
    ? t("{layer}: {change}", { layer: LAYER_NAMES[values.layer], change })
    : change;
}

export async function showHistory(screen) {
  const { editor } = screen;
  const list = h(".list");
  const note = h("p.faint", null, t("Restoring brings back every layer. It can be undone."));
  const dialog = openDialog(screen, t("Earlier revisions"), "narrow", list, note);
  const row = (revision, index) => {
    const { number, time } = revision;
    const [summary, name] = [historyLine(revision), t("Restore revision {number}", { number })];
    const restore = () => {
      dialog.close();
      const edit = { do: "restore", revision: number };
      screen.run({ plan: () => ({ name, edit, unforeseen: true, announced: true }) });
    };
    const when = new Date(time).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
    const isCurrent = index === 0 && !editor.marks.outbox.edits.length;
    return h(
      ".bar",
      null,
      h("span.number.faint", null, number),
      h("span.clipped.spacer", { title: summary }, summary),
      h("span.faint", null, when),
      button(isCurrent ? t("Current") : t("Restore"), null, restore, {
        disabled: isCurrent || editor.opened.read_only,
        ariaLabel: name,
      }),
    );
  };
  const showUpTo = (revisions, count) => {
    const more = button(t("Show older"), null, () => showUpTo(revisions, count + LISTED_REVISIONS));
    fill(list, revisions.slice(0, count).map(row), revisions.length > count && more);
  };
  try {
    await editor.marks.outbox.flush();
    const all = await get(apiPath(editor.place, "history"), { author: editor.place.author });
    if (all.length) showUpTo(all, LISTED_REVISIONS);
    else fill(list, h("p", null, t("Nothing has been saved for this page yet.")));
  } catch (error) {
    fill(list, h(".problem", null, error.message));
  }
}

export function choosePage(screen) {
  const list = h(".list");
  const count = h("p.faint");
  const datasets = h(
    "select",
    { ariaLabel: t("Dataset"), onchange: refresh },
    screen.datasets.map((name) => h("option", { selected: name === screen.place.dataset }, name)),
  );
  const search = h("input.spacer", {
    autofocus: true,
    ariaLabel: t("Search"),
    placeholder: t("Search by name or title"),
    oninput: refresh,
  });
  const onsubmit = async (event) => {
    event.preventDefault();
    await latest;
    list.querySelector("button")?.click();
  };
  const dialog = openDialog(
    screen,
    t("Open a page"),
    "narrow",
    h("form.bar", { onsubmit }, datasets, search),
    list,
    count,
  );
  let latest;

  function row({ id, title, status }, dataset) {
    const onclick = () => {
      dialog.close();
      screen.act(() => screen.open({ dataset, page: id }));
    };
    const ariaPressed = String(id === screen.place.page && dataset === screen.place.dataset);
    const dots = status
      ? Object.keys(status).map((layer) => stateDot(layer, status))
      : t("unreadable");
    return h(
      "button.quiet",
      { onclick, ariaPressed },
      dots,
      h("span.clipped.spacer", null, title || id),
      h("span.clipped.faint", null, id),
    );
  }

  function refresh() {
    const dataset = datasets.value;
    const query = { search: search.value, near: screen.place.page, author: screen.chosenAuthor };
    const mine = (latest = get(pathOf("api", "annotate", dataset), query).then(
      ({ pages, found }) => {
        if (mine !== latest) return;
        fill(
          list,
          pages.map((page) => row(page, dataset)),
        );
        list.querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest" });
        fill(
          count,
          pages.length < found
            ? t("{shown} of {count} pages. Search for the others.", {
                shown: pages.length,
                count: found,
              })
            : tn("{count} page", "{count} pages", found),
        );
      },
      (error) => fill(list, h(".problem", null, error.message)),
    ));
  }
  refresh();
}
