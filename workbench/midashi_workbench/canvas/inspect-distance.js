// The step of the content-distance paper: the depth curve, the distances, and where they cut.

import { fill, h } from "./dom.js";
import { counted, grid, hint, row } from "./inspect-repeats.js";

export function distanceStep({ depths, distances, contents, segments }, screen) {
  const cuts = new Set(segments.slice(1).map(({ first }) => first - 1));
  const items = segments.map(({ span, text, first, contents: count, ratio }, index) => ({
    span,
    element: row(index + 1, text, distances[first - 1] ?? "", count, ratio ? ratio.toFixed(2) : ""),
  }));

  // Both plots run along the tags. A gap stands at the tag before its second content.
  const tagOf = (gap) => contents[gap + 1].tag;
  const bars = (gaps) => gaps.map((gap) => `M${tagOf(gap)} 0V${distances[gap]}`).join("");
  const gaps = [...distances.keys()];
  const curve = plot("Tag depth", depths, {
    cut: [...cuts].map((gap) => `M${tagOf(gap)} -9999V9999`).join(""),
    curve: `M0 0${depths.map((depth) => `V${depth}h1`).join("")}`,
  });
  const heights = plot("Distance", distances, {
    bars: bars(gaps.filter((gap) => !cuts.has(gap))),
    "bars cut": bars([...cuts]),
  });
  const readout = hint(`${counted(segments.length, "segment")} of ${counted(contents.length, "content")}. Cuts are red. Point at a distance to find it on the page.`);

  /** The largest distance within a few pixels. */
  const gapAt = ({ clientX, currentTarget }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    const isNear = (gap) => Math.abs(left + (tagOf(gap) / depths.length) * width - clientX) <= 4;
    return gaps.filter(isNear).sort((a, b) => distances[b] - distances[a])[0];
  };
  for (const svg of [curve, heights].map((figure) => figure.querySelector("svg"))) {
    svg.onpointermove = (event) => {
      const gap = gapAt(event);
      if (gap === undefined) return;
      const sides = contents.slice(gap, gap + 2);
      screen.highlight(sides.map(({ span }, n) => ({ span, tone: "amber", label: "ab"[n] })));
      screen.reveal(sides[1].span);
      fill(readout, `Distance ${distances[gap]} between contents ${gap + 1} (a) and ${gap + 2} (b): ${cuts.has(gap) ? "cut" : "not cut"}.`);
    };
  }

  function plot(title, values, paths) {
    const low = values.reduce((a, b) => Math.min(a, b), 0);
    const high = values.reduce((a, b) => Math.max(a, b), 1);
    const viewBox = `0 ${low} ${depths.length || 1} ${high - low}`;
    const svg = svgElement("svg", { viewBox, preserveAspectRatio: "none", role: "img", "aria-label": title });
    svg.append(...Object.entries(paths).map(([name, d]) => svgElement("path", { class: name, d })));
    return h(".plot", null, h(".axis.faint", null, h("", null, high), h("b", null, title), h("", null, low)), svg);
  }

  const names = ["", "Segment", "Cut at", "Contents", "Largest ÷ mean"];
  return {
    items,
    marks: segments.map(({ span }, n) => ({ span, shape: "box", tone: n % 2 ? "teal" : "blue", label: `${n + 1}` })),
    content: [readout, curve, heights, grid("segments", names, items.map((item) => item.element))],
  };
}

function svgElement(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}
