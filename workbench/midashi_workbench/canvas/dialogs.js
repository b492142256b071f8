// The Annotate screen's dialogs: help, pages, history and the reason for a skip.

import { get, pathOf } from "./api.js";
import { button, fill, h, keyLabel, plural } from "./dom.js";
import { apiPath } from "./outbox.js";

const LISTED_REVISIONS = 200;
const MOUSE = [
  ["Click", "Select a line"],
  ["Drag", "Select lines, or part of one"],
  ["Alt drag", "Select characters"],
  ["Shift click", "Extend the selection"],
  ["Ctrl click", "Only select, in quick marking"],
  ["Right click", "Remove a mark"],
  ["Drag handle", "Move the end of a scope or block"],
];

export function stateDot(layer, status) {
  const { state = "not started", reason } = status?.[layer] ?? {};
  const title = `${layer}: ${state}${reason ? ` (${reason})` : ""}`;
  return h(`span.dot.${state.replace(" ", "-")}`, { title, role: "img", ariaLabel: state });
}

function openDialog(screen, title, kind, ...content) {
  const dialog = h(
    `dialog.${kind}`,
    {
      ariaLabel: title,
      onclose: () => dialog.remove(),
      onmousedown: (event) => event.target === dialog && dialog.close(),
    },
    h(
      ".dialog",
      null,
      h(
        ".bar",
        null,
        h("h2.spacer", null, title),
        button("Close", "Esc", () => dialog.close()),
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
  const groups = Object.entries(commands).map(([title, group]) =>
    section(
      title,
      group.map(({ keys, help }) => [keyLabel(keys[0]), help]),
    ),
  );
  const link = h(
    "a",
    {
      href: `/guideline?${new URLSearchParams({ dataset: screen.place.dataset })}`,
      target: "_blank",
    },
    "guideline",
  );
  const note = h("p.faint", null, "Every edit saves itself. What to mark is in the ", link, ".");
  openDialog(
    screen,
    "Keys and mouse",
    "help",
    h(".columns", null, section("Mouse", MOUSE), groups),
    note,
  );
}

export function askToSkip(screen) {
  const { editor } = screen;
  const reason = h("input.spacer", {
    required: true,
    autofocus: true,
    ariaLabel: "Reason",
    placeholder: "Why? Such as: the page is broken",
    value: editor.marks.view.status[editor.layer]?.reason ?? "",
  });
  const onsubmit = () => editor.setState("skipped", reason.value);
  const form = h(
    "form.bar",
    { method: "dialog", onsubmit },
    reason,
    h("button.primary", null, "Skip"),
  );
  openDialog(screen, `Skip the ${editor.layer} of this page`, "narrow", form);
}

export async function showHistory(screen) {
  const { editor } = screen;
  const list = h(".list");
  const note = h("p.faint", null, "Restoring brings back all three layers. It can be undone.");
  const dialog = openDialog(screen, "Earlier revisions", "narrow", list, note);
  const row = ({ number, time, summary }) => {
    const restore = () => {
      dialog.close();
      editor.edit({ do: "restore", revision: number });
    };
    const when = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
    const isCurrent = number === editor.marks.record.revision;
    return h(
      ".bar",
      null,
      h("span.number.faint", null, number),
      h("span.clipped.spacer", { title: summary }, summary || "Stored"),
      h("span.faint", null, when),
      button(isCurrent ? "Current" : "Restore", null, restore, {
        disabled: isCurrent || editor.opened.read_only,
        ariaLabel: `Restore revision ${number}`,
      }),
    );
  };
  const showUpTo = (revisions, count) => {
    const more = button("Show older", null, () => showUpTo(revisions, count + LISTED_REVISIONS));
    fill(list, revisions.slice(0, count).map(row), revisions.length > count && more);
  };
  try {
    await editor.marks.outbox.flush();
    const all = await get(apiPath(editor.place, "history"), { author: editor.place.author });
    if (all.length)
      showUpTo(
        all.filter((revision) => revision.summary !== "Refused").reverse(),
        LISTED_REVISIONS,
      );
    else fill(list, h("p", null, "Nothing has been saved for this page yet."));
  } catch (error) {
    fill(list, h(".problem", null, error.message));
  }
}

export function choosePage(screen) {
  const list = h(".list");
  const count = h("p.faint");
  const datasets = h(
    "select",
    { ariaLabel: "Dataset", onchange: refresh },
    screen.datasets.map((name) => h("option", { selected: name === screen.place.dataset }, name)),
  );
  const search = h("input.spacer", {
    autofocus: true,
    ariaLabel: "Search",
    placeholder: "Search by name or title",
    oninput: refresh,
  });
  const onsubmit = async (event) => {
    event.preventDefault();
    await latest;
    list.querySelector("button")?.click();
  };
  const dialog = openDialog(
    screen,
    "Open a page",
    "narrow",
    h("form.bar", { onsubmit }, datasets, search),
    list,
    count,
  );
  let latest;

  function row({ id, title, status }, dataset) {
    const onclick = () => {
      dialog.close();
      screen.open({ dataset, page: id });
    };
    const ariaPressed = String(id === screen.place.page && dataset === screen.place.dataset);
    const dots = status
      ? ["headings", "repeats", "segments"].map((layer) => stateDot(layer, status))
      : "unreadable";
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
            ? `${pages.length} of ${plural(found, "page")}. Search for the others.`
            : plural(found, "page"),
        );
      },
      (error) => fill(list, h(".problem", null, error.message)),
    ));
  }
  refresh();
}
