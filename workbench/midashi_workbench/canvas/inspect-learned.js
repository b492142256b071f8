// The step of `learned`: each line's or repeat's score, and the features that weighed most in it.

import { fill, h } from "./dom.js";
import { t } from "./i18n.js";
import { grid, hint, row } from "./inspect-repeats.js";

/** What is left unmarked from this score up is drawn too, as a near miss. */
const NEAR_MISS = 0.2;

export function learnedStep({ explanations }, screen) {
  const why = h(".reasons", null, hint(t("Choose a row, or click the page, to see what weighed most.")));
  const items = explanations.map(({ span, text, probability, chosen }) => ({
    span,
    element: row(h(chosen ? "b" : "span", null, text || t("(image)")), score(probability), chosen ? t("Yes") : ""),
  }));
  explanations.forEach(({ chosen, probability }, index) => items[index].element.classList.toggle("faint", !chosen && probability < NEAR_MISS));
  return {
    items,
    opensOn: explanations.findIndex(({ chosen }) => chosen),
    marks: explanations
      .filter(({ chosen, probability }) => chosen || probability >= NEAR_MISS)
      .map(({ span, chosen }) => ({ span, shape: "box", ...(chosen ? { tone: "blue" } : { tone: "grey", line: "dashed" }) })),
    chosen(index) {
      fill(why, reasons(explanations[index]));
      screen.highlight([{ span: explanations[index].span, tone: "amber", shape: "box" }]);
    },
    unlisted: () => fill(why, hint(t("That text has no score, as it is no candidate for this question."))),
    content: [
      hint(t("Blue is in the answer, and dashed grey came near. The answer also weighs neighbours and the other layers.")),
      grid("scores", [t("Text"), t("Score"), t("In the answer")], items.map((item) => item.element)),
      why,
    ],
  };
}

const score = (probability) => h("span.score", { style: `--share: ${probability}` }, probability.toFixed(2));

function reasons({ features, rule }) {
  const most = Math.max(1, ...features.map(({ weight }) => Math.abs(weight)));
  const cells = ({ name, value, weight }) => [
    h("", { title: name }, name),
    h("", null, `${value ?? "–"}`),
    h("", null, h(`.weight.${weight < 0 ? "red" : "green"}`, { style: `--share: ${Math.abs(weight) / most}` })),
    h("", null, `${weight < 0 ? "−" : "+"}${Math.abs(weight).toFixed(2)}`),
  ];
  const names = [t("Feature"), t("Value"), t("Against or for"), t("Log-odds")];
  return [
    rule && h("p.correction", null, t("A rule set this score: {rule}", { rule })),
    h(".features", null, names.map((name) => h("b", null, name)), features.flatMap(cells)),
  ];
}
