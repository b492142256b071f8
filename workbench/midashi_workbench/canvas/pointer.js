// The mouse on the page: hovering, clicking and dragging become spans.

const DRAG_PIXELS = 5;
const EDGE_PIXELS = 30;

/**
 * Tells the current editor what is pointed at. Clicks and drags take whole lines; a drag within one line of
 * the headings layer, or any drag with Alt, takes characters.
 */
export function followPointer(frame, currentEditor) {
  const { window, document } = frame;
  let drag = null;
  let editor = null;

  const on = (type, handle) =>
    window.addEventListener(type, (event) => {
      editor = currentEditor();
      if (editor) handle(event);
    });

  const lineUnder = (event) => {
    const offset = frame.offsetAt(event);
    return offset === null ? null : editor.lines.near(offset);
  };

  function dragged(event) {
    const offset = frame.offsetAt(event) ?? drag.offset;
    const [from, to] = [Math.min(drag.offset, offset), Math.max(drag.offset, offset)];
    const [first, last] = [editor.lines.near(from), editor.lines.near(to)];
    const inLine = first === last && editor.layer === "headings" && drag.moved && from < to;
    return inLine || (event.altKey && drag.moved) ? [from, to + 1] : [first[0], last[1]];
  }

  function moveDrag(event) {
    drag.event = event;
    drag.moved ||= Math.hypot(event.pageX - drag.x, event.pageY - drag.y) > DRAG_PIXELS;
    if (drag.handle) editor.previewEnd(lineUnder(event)?.[1]);
    else editor.previewSelection(dragged(event));
  }

  function scrollAtEdge() {
    if (!drag || !frame.text) return;
    const { clientX, clientY, altKey } = drag.event;
    const below = clientY - window.innerHeight + EDGE_PIXELS;
    const past = Math.max(0, below) + Math.min(0, clientY - EDGE_PIXELS);
    if (past && drag.moved) {
      window.scrollBy({ top: past / 2, behavior: "instant" });
      const [pageX, pageY] = [clientX + window.scrollX, clientY + window.scrollY];
      moveDrag({ clientX, clientY, pageX, pageY, altKey });
    }
    requestAnimationFrame(scrollAtEdge);
  }

  on("pointerdown", (event) => {
    const onScrollBar =
      event.target === document.documentElement && event.offsetX >= event.target.clientWidth;
    if (event.button !== 0 || onScrollBar || !editor.lines.all.length) return;
    const offset = event.shiftKey && editor.selection ? editor.selection[0] : frame.offsetAt(event);
    if (offset === null) return;
    const handle = event.composedPath()[0].classList?.contains("handle");
    drag = { offset, handle, x: event.pageX, y: event.pageY, moved: false };
    document.documentElement.setPointerCapture(event.pointerId);
    moveDrag(event);
    requestAnimationFrame(scrollAtEdge);
  });

  on("pointermove", (event) => {
    if (drag) moveDrag(event);
    else editor.hover(lineUnder(event));
  });

  on("pointerup", (event) => {
    if (!drag) return;
    const plain = !(event.shiftKey || event.ctrlKey || event.metaKey);
    if (!drag.handle) editor.pick(dragged(event), { quick: plain });
    else if (drag.moved) editor.moveEnd(lineUnder(event)[1]);
    else editor.previewEnd(null);
    drag = null;
  });

  on("pointercancel", () => (drag = null));
  document.documentElement.addEventListener("pointerleave", () => currentEditor()?.hover(null));

  on("contextmenu", (event) => {
    event.preventDefault();
    const line = lineUnder(event);
    // On a Mac, Ctrl with a click comes here too, and that must not remove anything.
    if (line && !event.ctrlKey) editor.removeAt(line);
  });
}
