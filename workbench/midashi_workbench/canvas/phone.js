// Entry module: the original page beside its small linked pages, in a phone-sized frame.

import { h } from "./dom.js";
import { Panes } from "./panes.js";

export default function start(root, first) {
  const panes = new Panes();
  const phone = h(".phone");
  root.append(h(".both", null, panes.element, phone));
  let data;

  function open(file) {
    const { dataset, page, pages } = data;
    const { span, html } = pages.find((each) => each.file === file);
    const frame = h("iframe", { sandbox: "allow-same-origin", title: "The small screen", srcdoc: html });
    const focused = phone.matches(":focus-within");
    frame.onload = () => {
      if (focused) frame.contentWindow.focus();
      // The pages are held here, not served: follow their links by hand.
      frame.contentDocument.onclick = (event) => {
        event.preventDefault();
        const link = event.target.closest("a");
        if (link) open(link.getAttribute("href"));
      };
    };
    phone.replaceChildren(frame);
    const marks = pages
      .filter((each) => each.menu === file)
      .map((each, index) => ({ span: each.span, shape: "box", label: `${index + 1}` }));
    if (!marks.length) marks.push({ span, tone: "amber", shape: "box", current: true });
    panes.show({ dataset, page, panes: [{ marks }], reveal: span });
  }

  function show(changed) {
    data = changed;
    open("index.html");
  }

  show(first);
  return show;
}
