// Makes Back undo one action of the user's. Streamlit adds a history entry for each key that a
// screen writes to the URL, some of them under the path of the screen before.

const push = history.pushState.bind(history);
let acted = false;

for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => (acted = true), true);
addEventListener("popstate", () => (acted = false));

history.pushState = (...entry) => {
  if (acted) push(...entry);
  else history.replaceState(...entry);
  acted = false;
};
