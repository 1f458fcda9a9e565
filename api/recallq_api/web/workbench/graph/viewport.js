/** Panning and zooming a drawing, by pointer, wheel and keyboard. */

const ZOOM = { least: 0.1, most: 2.5, fitted: 1.15, step: 1.3 };
const MARGIN = 24;
/** Slightly smaller text is better than a drawing with one vertex cut off. */
const NEARLY = 0.8;
const DRAG_FROM = 4;
const ARROWS = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };

/** `world` is the group that moves within the SVG element `frame`. */
export function viewport(frame, world) {
  const view = { x: 0, y: 0, scale: 1 };
  let bounds = null;
  let drag = null;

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

  /** Shows it all, unless that takes a zoom well below `least`. Then it fills the frame with what is around `focus`. */
  function fit(focus, least = ZOOM.least) {
    const { left, top, width, height } = bounds;
    const room = Math.min((frame.clientWidth - 2 * MARGIN) / width, (frame.clientHeight - 2 * MARGIN) / height);
    const scale = Math.max(room < least * NEARLY ? least : Math.min(room, ZOOM.fitted), ZOOM.least);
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

  frame.addEventListener("pointerdown", (event) => {
    drag = { x: event.clientX, y: event.clientY, from: { ...view } };
  });
  frame.addEventListener("pointermove", (event) => {
    if (!drag || !event.buttons || !event.isPrimary) return;
    const [x, y] = [event.clientX - drag.x, event.clientY - drag.y];
    // Capturing at once would take the click from a vertex.
    if (Math.hypot(x, y) > DRAG_FROM) frame.setPointerCapture(event.pointerId);
    if (frame.hasPointerCapture(event.pointerId)) moveTo(drag.from.x + x, drag.from.y + y);
  });
  frame.addEventListener("pointerup", () => (drag = null));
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

  return { zoomIn, zoomOut, fit, reveal, bound: (wanted) => (bounds = wanted) };
}
