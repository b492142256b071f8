// What the screen calls each layer and each state of one.

import { h } from "./dom.js";
import { t } from "./i18n.js";

export const LAYER_NAMES = {
  headings: t("Headings"),
  repeats: t("Repeats"),
  segments: t("Segments"),
  content: t("Content"),
};

const STATE_NAMES = {
  "not started": t("not started"),
  "in progress": t("in progress"),
  done: t("done"),
  skipped: t("skipped"),
};

export function stateDot(layer, status) {
  const { state = "not started" } = status?.[layer] ?? {};
  const title = t("{layer}: {state}", { layer: LAYER_NAMES[layer], state: STATE_NAMES[state] });
  const ariaLabel = STATE_NAMES[state];
  return h(`span.dot.${state.replace(" ", "-")}`, { title, role: "img", ariaLabel });
}
