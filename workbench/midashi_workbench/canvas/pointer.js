// The mouse on the page: hovering, clicking and dragging become spans.

import { moveEnd, removing } from "./plans.js";

const DRAG_PIXELS = 5;
const EDGE_PIXELS = 30;

/**
 * Tells the screen what is pointed at. Clicks and drags take whole lines; a drag within one line of
 * the headings layer, or any drag with Alt, takes characters.
 */
export function followPointer(screen) {
  const { frame } = screen;
  const { window, document } = frame;
  let drag = null;
  let editor = null;

  const on = (type, handle) =>
    window.addEventListener(type, (event) => {
      editor = screen.editor;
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
    if (!drag.handle) return editor.previewSelection(dragged(event));
    const [start, end] = [editor.selection.mark?.span[0], lineUnder(event)?.[1]];
    editor.previewSelection(start < end ? [start, end] : null);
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
    const { span } = editor.selection;
    const offset = event.shiftKey && span ? span[0] : frame.offsetAt(event);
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
    editor.previewSelection(null);
    // A click on a handle is meant for the line under it.
    if (drag.handle && drag.moved) {
      const end = (lineUnder(event) ?? editor.lines.near(drag.offset))[1];
      screen.run({ plan: (editor) => moveEnd(editor, { end }) });
    } else {
      const { shiftKey, ctrlKey, metaKey } = event;
      const how = ctrlKey || metaKey ? "text" : shiftKey ? "extend" : drag.moved ? "drag" : "click";
      screen.pick(dragged(event), how);
    }
    drag = null;
  });

  on("pointercancel", () => (drag = null));
  document.documentElement.addEventListener("pointerleave", () => screen.editor?.hover(null));

  on("contextmenu", (event) => {
    event.preventDefault();
    // On a Mac, Ctrl with a click comes here too, and that must not remove anything.
    if (event.ctrlKey) return;
    const offset = frame.offsetAt(event);
    const isUnder = ({ span }) => span[0] <= offset && offset < span[1] && frame.isAt(span, event);
    const row = offset !== null && editor.rows.findLast(isUnder);
    if (row) screen.run({ plan: (editor) => ({ ...removing(editor, [row]), announced: true }) });
  });
}
