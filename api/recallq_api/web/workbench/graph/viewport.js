/** Panning and zooming a drawing, by pointer, pinch, wheel and keyboard. */

const ZOOM = { least: 0.1, most: 2.5, fitted: 1.15, step: 1.3 };
const MARGIN = 12;
const DRAG_FROM = 4;
const ARROWS = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };

/** `world` is the group that moves within the SVG element `frame`. */
export function viewport(frame, world) {
  const view = { x: 0, y: 0, scale: 1 };
  let bounds = null;
  let drag = null;
  /** Where each finger is. */
  const touches = new Map();

  function moveTo(x, y, scale = view.scale) {
    Object.assign(view, { x, y, scale });
    world.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
  }

  function zoom(factor, x = frame.clientWidth / 2, y = frame.clientHeight / 2) {
    const scale = Math.min(Math.max(view.scale * factor, ZOOM.least), ZOOM.most);
    const growth = scale / view.scale;
    moveTo(x - (x - view.x) * growth, y - (y - view.y) * growth, scale);
  }

  function centre(x, y, scale = view.scale) {
    moveTo(frame.clientWidth / 2 - x * scale, frame.clientHeight / 2 - y * scale, scale);
  }

  /** The size of what the frame shows at a zoom. */
  function room(scale = 1) {
    return { width: (frame.clientWidth - 2 * MARGIN) / scale, height: (frame.clientHeight - 2 * MARGIN) / scale };
  }

  /** Shows it all, unless that takes a zoom below `least`. Then it fills the frame with what is around `focus`. */
  function fit(focus, least = ZOOM.least) {
    const { left, top, width, height } = bounds;
    const scale = Math.max(Math.min(room().width / width, room().height / height, ZOOM.fitted), least);
    const along = (wanted, start, length, size) => {
      const [middle, hidden] = [start + length / 2, Math.max(length - (size - 2 * MARGIN) / scale, 0)];
      return Math.min(Math.max(wanted ?? middle, middle - hidden / 2), middle + hidden / 2);
    };
    centre(along(focus?.x, left, width, frame.clientWidth), along(focus?.y, top, height, frame.clientHeight), scale);
  }

  /** Pans only if the point is out of sight. */
  function reveal({ x, y }) {
    const within = (at, size) => at > 0 && at < size;
    if (!within(view.x + x * view.scale, frame.clientWidth) || !within(view.y + y * view.scale, frame.clientHeight))
      centre(x, y);
  }

  /** Zooms by how far two fingers have moved apart, around the point between them. */
  function pinch({ pointerId, clientX: x, clientY: y }) {
    const before = touches.get(pointerId);
    const [, other] = [...touches].find(([id]) => id !== pointerId);
    const { left, top } = frame.getBoundingClientRect();
    const apart = (finger) => Math.hypot(finger.x - other.x, finger.y - other.y) || 1;
    zoom(apart({ x, y }) / apart(before), (x + other.x) / 2 - left, (y + other.y) / 2 - top);
  }

  frame.addEventListener("pointerdown", (event) => {
    const at = { x: event.clientX, y: event.clientY };
    if (event.isPrimary) touches.clear();
    if (event.pointerType === "touch") touches.set(event.pointerId, at);
    drag = touches.size > 1 ? null : { ...at, from: { ...view } };
  });
  frame.addEventListener("pointermove", (event) => {
    if (touches.has(event.pointerId)) {
      if (touches.size === 2) pinch(event);
      touches.set(event.pointerId, { x: event.clientX, y: event.clientY });
    }
    if (!drag || !event.buttons || !event.isPrimary) return;
    const [x, y] = [event.clientX - drag.x, event.clientY - drag.y];
    // Capturing at once would take the click from a vertex.
    if (Math.hypot(x, y) > DRAG_FROM) frame.setPointerCapture(event.pointerId);
    if (frame.hasPointerCapture(event.pointerId)) moveTo(drag.from.x + x, drag.from.y + y);
  });
  frame.addEventListener("pointerup", ({ pointerId }) => {
    touches.delete(pointerId);
    drag = null;
  });
  frame.addEventListener(
    "wheel",
    (event) => {
      // A plain wheel scrolls the page, until the drawing is clicked. A pinch comes with the control key.
      if (!event.ctrlKey && !frame.contains(document.activeElement)) return;
      event.preventDefault();
      const { left, top } = frame.getBoundingClientRect();
      zoom(Math.exp(-event.deltaY / 400), event.clientX - left, event.clientY - top);
    },
    { passive: false },
  );

  const zoomIn = () => zoom(ZOOM.step);
  const zoomOut = () => zoom(1 / ZOOM.step);
  frame.addEventListener("keydown", (event) => {
    const [x, y] = ARROWS[event.key] ?? [];
    const action =
      x === undefined
        ? { "+": zoomIn, "=": zoomIn, "-": zoomOut, 0: fit }[event.key]
        : () => moveTo(view.x + x, view.y + y);
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });

  return { zoomIn, zoomOut, fit, reveal, room, bound: (wanted) => (bounds = wanted) };
}
