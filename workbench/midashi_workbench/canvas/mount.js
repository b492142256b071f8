// Starts an entry module inside a Streamlit component, and keeps it alive across reruns.

import { button, h } from "./dom.js";
import { t } from "./i18n.js";

const mounted = new WeakMap();

/**
 * An entry module's default export is called as `start(root, data, {signal, send})`.
 * It may return `update(data)`, which is called when a rerun brings other data; without one it is
 * started afresh. `signal` aborts when it leaves the screen. `send(value)` reruns the view.
 */
export function mount(start, { parentElement, data: { payload }, setTriggerValue }) {
  if (!parentElement.isConnected) return;
  const json = JSON.stringify(payload);
  let screen = mounted.get(parentElement);
  if (screen?.json === json) return;
  if (screen?.update) {
    screen.json = json;
    screen.update(payload);
    return;
  }
  screen?.root.remove();
  screen?.stop.abort();
  screen = { json, root: h(".canvas"), stop: new AbortController() };
  mounted.set(parentElement, screen);
  parentElement.append(screen.root);
  const { signal } = screen.stop;
  fillWindow(screen.root, parentElement.host, signal);
  keepKeys(screen.root, signal);
  showErrors(screen.root, signal);
  const send = (value) => setTriggerValue("sent", value);
  screen.update = start(screen.root, payload, { signal, send });
}

export function unmountIfGone(parentElement) {
  if (parentElement.isConnected) return;
  mounted.get(parentElement)?.stop.abort();
  mounted.delete(parentElement);
}

/** The canvas takes the height that the widgets above it leave. */
function fillWindow(root, host, signal) {
  const main = host.closest("[data-testid=stMainBlockContainer]");
  const observer = new ResizeObserver(() => {
    const above = root.getBoundingClientRect().top - main.getBoundingClientRect().top;
    root.style.setProperty("--above", `${Math.ceil(above)}px`);
  });
  observer.observe(main);
  observer.observe(root);
  signal.addEventListener("abort", () => observer.disconnect());
}

/** A select box gives the keyboard back once a choice is made in it. */
function keepKeys(root, signal) {
  root.addEventListener("change", ({ target }) => {
    if (target.matches("select:not(dialog *)")) target.blur();
  });
  document.querySelector(CLOSED_SELECT_BOX)?.blur();
  const observer = new MutationObserver((changes) => {
    for (const { target } of changes) if (target.matches(CLOSED_SELECT_BOX)) target.blur();
  });
  observer.observe(document.body, { subtree: true, attributeFilter: ["aria-expanded"] });
  signal.addEventListener("abort", () => observer.disconnect());
}

const CLOSED_SELECT_BOX = "[data-testid=stSelectbox] [aria-expanded=false]:focus";

/** A fault in a screen's script must not pass for a screen that has nothing to say. */
function showErrors(root, signal) {
  const show = (error) => {
    if (!error?.stack?.includes("/canvas/")) return;
    const text = t("This screen has a fault: {cause}. Reload it before you go on.", {
      cause: error.message,
    });
    const reload = button(t("Reload"), null, () => location.reload());
    root.querySelector(".fault")?.remove();
    root.prepend(h(".problem.bar.fault", { role: "alert" }, h("span.spacer", null, text), reload));
  };
  addEventListener("error", (event) => show(event.error), { signal });
  addEventListener("unhandledrejection", (event) => show(event.reason), { signal });
}

/** For a screen that works on while the server is away: Streamlit's dialog would take its keys. */
export function dismissConnectionErrors(signal) {
  const observer = new MutationObserver(() => {
    const dialog = document.querySelector("[data-testid=stDialog]");
    if (dialog?.querySelector("h2")?.textContent === "Connection error")
      dialog.querySelector("[aria-label=Close]").click();
  });
  observer.observe(document.body, { childList: true, subtree: true });
  signal.addEventListener("abort", () => observer.disconnect());
}
