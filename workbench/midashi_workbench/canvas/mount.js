// Starts an entry module inside a Streamlit component, and keeps it alive across reruns.

import { h } from "./dom.js";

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
