// Small helpers for building screens. Strings always become text, never markup.

/** `h("button.primary", {onclick, title}, "Save")`. Null and false children are left out. */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes.filter(Boolean));
  Object.assign(element, properties);
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(2).filter((child) => child || child === 0));
  return element;
}

/**
 * Like `fill`, but children that look as they did stay in place, so a click on one can finish and
 * the focus is not lost. Their handlers are brought up to date.
 */
export function refill(element, children) {
  const wanted = children.flat().filter(Boolean);
  wanted.forEach((child, index) => {
    const old = element.children[index];
    if (!old) return element.append(child);
    if (!old.isEqualNode(child)) return old.replaceWith(child);
    const [olds, news] = [old, child].map((each) => [each, ...each.querySelectorAll("button")]);
    olds.forEach((each, at) => {
      each.onclick = news[at].onclick;
      each.onpointerenter = news[at].onpointerenter;
      each.onpointerleave = news[at].onpointerleave;
    });
  });
  while (element.children.length > wanted.length) element.lastChild.remove();
}

/** A button that shows its key and leaves the focus where it is, so that keys go on working. */
export function button(label, key, onclick, properties) {
  const onmousedown = (event) => event.preventDefault();
  const hint = key && h("kbd", { ariaHidden: "true" }, key);
  return h("button", { type: "button", onclick, onmousedown, ...properties }, label, hint);
}

/** Such as "h", "Shift+ArrowUp" or "Ctrl+z". Command counts as Ctrl. */
export function keyName(event) {
  // An input method that is switched on hides the key, but not where it is on the keyboard.
  const isHidden = /^(Process|Unidentified|[^ -~])$/u.test(event.key);
  const typed = isHidden
    ? (SIGNS[event.code] ?? event.code.replace(/^(Key|Digit)/, ""))
    : event.key;
  const key = typed.length === 1 ? typed.toLowerCase() : typed;
  const shift = event.shiftKey && (key.length > 1 || /[a-z]/.test(key));
  const control = event.ctrlKey || event.metaKey;
  return `${control ? "Ctrl+" : ""}${event.altKey ? "Alt+" : ""}${shift ? "Shift+" : ""}${key}`;
}

const SIGNS = { Comma: ",", Period: ".", Slash: "?" };
const FIELDS = `input:not([type=radio], [type=checkbox]), textarea, select, dialog[open],
  [role=dialog], [role=listbox]`;

/** Calls `handlers[keyName]` for keys pressed outside fields, before Streamlit sees them. */
export function onKeys(handlers, signal) {
  const listener = (event) => {
    const target = event.composedPath()[0];
    const name = keyName(event);
    if (target.closest?.(FIELDS)) {
      // Streamlit cannot see into the canvas, and would take typing there for its own shortcuts.
      if (target.getRootNode() === document || event.key.length > 1) return;
      event.stopPropagation();
      target.closest("dialog[open]")?.onkeydown?.(event);
    } else if (handlers[name] && !(name === "Enter" && target.matches?.("button, a"))) {
      event.preventDefault();
      event.stopPropagation();
      handlers[name](event);
    }
  };
  window.addEventListener("keydown", listener, { capture: true, signal });
}

const KEY_SIGNS = {
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  Delete: "Del",
  Escape: "Esc",
};

/** A key's name as it is printed on a button. */
export function keyLabel(name) {
  const parts = name
    .split("+")
    .map((part) => KEY_SIGNS[part] ?? part[0].toUpperCase() + part.slice(1));
  return parts.join(" ");
}
