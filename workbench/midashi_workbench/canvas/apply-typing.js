// Streamlit sends a text area only when it is left or on Ctrl+Enter, so a reload would lose the
// typing. This presses those keys at each pause, but not while an input method is composing.

const PAUSE_MS = 300;

export default function ({ data: selector }) {
  let timer;
  const typed = ({ target, isComposing }) => {
    if (!target.matches(selector)) return;
    clearTimeout(timer);
    const keys = { key: "Enter", keyCode: 13, ctrlKey: true, bubbles: true };
    const apply = () => target.dispatchEvent(new KeyboardEvent("keydown", keys));
    if (!isComposing) timer = setTimeout(apply, PAUSE_MS);
  };
  const types = ["input", "compositionend"];
  for (const type of types) document.addEventListener(type, typed);
  // The field may have been typed in before this script arrived.
  const field = document.querySelector(selector);
  if (field && !field.dataset.watched) {
    field.dataset.watched = "yes";
    typed({ target: field });
  }
  return () => types.forEach((type) => document.removeEventListener(type, typed));
}
