// What keeps a page's text from being seen: boxes that clip it, fade it, or lie on top of it.

const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
const LEGIBLE_PIXELS = 3;
const SHOWN = { opacityProperty: true, visibilityProperty: true };

/** Null if too little is left to read. */
function intersection(a, b) {
  const [left, right] = [Math.max(a.left, b.left), Math.min(a.right, b.right)];
  const [top, bottom] = [Math.max(a.top, b.top), Math.min(a.bottom, b.bottom)];
  const isLegible = right - left >= Math.min(LEGIBLE_PIXELS, a.right - a.left);
  return isLegible && bottom - top >= LEGIBLE_PIXELS ? { left, top, right, bottom } : null;
}

export class Visibility {
  #document;
  #clips = new Map();
  #restore = [];

  constructor(document) {
    this.#document = document;
  }

  /** Call when boxes have moved. */
  forget() {
    this.#clips.clear();
  }

  isShown(element) {
    return element.checkVisibility(SHOWN) || this.#style(element).display === "contents";
  }

  /** The boxes that clip what is in an element, innermost first. */
  clippers(element) {
    const { body, documentElement: root } = this.#document;
    if (!element || element === root) return [];
    if (!this.#clips.has(element)) {
      const { position, overflow, display } = this.#style(element);
      // A positioned box escapes the clipping of those between it and its containing block.
      const outer = /absolute|fixed/.test(position) ? element.offsetParent : element.parentElement;
      // The body's overflow is the window's, unless the root has its own.
      const isWindow = element === body && this.#style(root).overflow === "visible";
      const clips = overflow !== "visible" && !isWindow && !/^(inline|contents)$/.test(display);
      const around = this.clippers(outer);
      this.#clips.set(element, clips ? [element, ...around] : around);
    }
    return this.#clips.get(element);
  }

  /** What the boxes around an element leave of a rectangle in it, in the window's pixels. */
  clip(rect, element) {
    return this.clippers(element).reduce((left, box) => {
      const { overflowX, overflowY } = this.#style(box);
      const { left: x, right, top, bottom } = box.getBoundingClientRect();
      const sides = overflowX !== "visible" && { left: x, right };
      const ends = overflowY !== "visible" && { top, bottom };
      return left && intersection(left, { ...EVERYWHERE, ...sides, ...ends });
    }, rect);
  }

  /** The opaque elements that lie over an element at a point of the window. */
  covers(element, x, y) {
    const stack = this.#document.elementsFromPoint(x, y);
    const above = stack.slice(0, Math.max(0, stack.indexOf(element)));
    return above.filter((other) => !element.contains(other) && this.#isOpaque(other));
  }

  /** Shows for good the text that a script was to fade in, or a missing picture to set off. */
  makeLegible(elements) {
    const changes = [];
    for (const element of elements) {
      if (isLight(this.#style(element).color) && isLight(this.#background(element)))
        changes.push([element, { "text-shadow": "0 0 2px #000, 0 0 2px #000" }]);
      const faded = element.checkVisibility({ opacityProperty: true }) ? [] : this.#faded(element);
      // What is out of the flow would come to lie on other text.
      if (!faded.some((box) => /absolute|fixed/.test(this.#style(box).position)))
        changes.push(...faded.map((box) => [box, { opacity: 1 }]));
    }
    for (const [element, properties] of changes) restyle(element, properties);
  }

  /** Shows an element, such as a slide that waits its turn, until `putBack`. */
  bringOut(element) {
    for (const box of this.#faded(element)) this.#restore.push(restyle(box, { opacity: 1 }));
  }

  /** Moves a box that waits off the page, such as a tab's panel, until `putBack`. */
  moveBy(box, x, y) {
    const { position } = this.#style(box);
    this.#restore.push(
      restyle(box, {
        translate: `${x}px ${y}px`,
        position: position === "static" ? "relative" : position,
        "z-index": 1_000_000,
        "background-color": this.#background(box),
      }),
    );
  }

  /** Hides what covers an element, each with the whole part of the page that it belongs to. */
  uncover(element, covers) {
    for (let cover of covers.filter((cover) => !cover.contains(element))) {
      while (!cover.parentElement.contains(element)) cover = cover.parentElement;
      this.#restore.push(restyle(cover, { opacity: 0 }));
    }
  }

  /** Says whether anything had been brought out or hidden. */
  putBack() {
    const steps = this.#restore.splice(0).reverse();
    for (const step of steps) step();
    return steps.length > 0;
  }

  #background(element) {
    if (!element) return "rgb(255, 255, 255)";
    const { backgroundColor } = this.#style(element);
    return isSolid(backgroundColor) ? backgroundColor : this.#background(element.parentElement);
  }

  #faded(element) {
    if (!element) return [];
    const outer = this.#faded(element.parentElement);
    return this.#style(element).opacity === "0" ? [element, ...outer] : outer;
  }

  #isOpaque(element) {
    const { backgroundColor, backgroundImage } = this.#style(element);
    const isPicture = element.naturalWidth > 1 || backgroundImage.startsWith('url("data:');
    return (isPicture || isSolid(backgroundColor)) && element.checkVisibility(SHOWN);
  }

  #style(element) {
    return this.#document.defaultView.getComputedStyle(element);
  }
}

/** At least half opaque. Only a colour that is not wholly so is written with a fourth number. */
const isSolid = (colour) => (colour.match(/[\d.]+/g)[3] ?? 1) >= 0.5;

const isLight = (colour) => /^rgba?\((2[2-5]\d(, |\))){3}/.test(colour);

/** Returns the function that undoes it. */
function restyle({ style }, properties) {
  const before = style.cssText;
  for (const [name, value] of Object.entries({ transition: "none", ...properties }))
    style.setProperty(name, value, "important");
  return () => (style.cssText = before);
}
