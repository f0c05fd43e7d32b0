// Mouse, wheel and fingers on the stage, as in a photo viewer.

const TAP_PIXELS = 12;
const DOUBLE_TAP_MS = 400;
const SWIPE_PIXELS = 60;
const WHEEL_PAUSE_MS = 500;

const pointOf = (event) => ({ x: event.clientX, y: event.clientY, time: event.timeStamp });
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
const middle = (a, b) => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });

function listenToWheel(stage) {
  let last = -WHEEL_PAUSE_MS;
  const wheel = (event) => {
    const resting = event.timeStamp - last > WHEEL_PAUSE_MS;
    // With nothing to zoom out of, the wheel scrolls the page. A trackpad's pinch arrives with the Ctrl key.
    if (!stage.geometry || (!stage.camera && event.deltaY >= 0 && resting && !event.ctrlKey)) return;
    event.preventDefault();
    last = event.timeStamp;
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    stage.zoomAt(pointOf(event), Math.exp(-pixels * (event.ctrlKey ? 0.008 : 0.002)));
  };
  stage.node.addEventListener("wheel", wheel, { passive: false });
}

class Pointers {
  down = new Map();
  gesture = null;
  lastTap = null;

  constructor(stage) {
    this.stage = stage;
  }

  press(event) {
    if (event.button !== 0 || event.target.closest("a")) return;
    if (event.isPrimary) this.down.clear();
    this.down.set(event.pointerId, pointOf(event));
    this.stage.node.setPointerCapture(event.pointerId);
    this.gesture = { kind: this.kindOf(event), start: pointOf(event) };
  }

  kindOf(event) {
    if (this.down.size > 1) return "pinch";
    if (event.target.closest(".divider")) return "wipe";
    if (this.stage.isZoomedIn) return "pan";
    return event.pointerType === "touch" ? "swipe" : "wipe";
  }

  move(event) {
    const [before, now] = [this.down.get(event.pointerId), pointOf(event)];
    if (!before) return;
    this.down.set(event.pointerId, now);
    const other = [...this.down.values()].find((point) => point !== now);
    if (other) {
      this.stage.zoomAt(middle(before, other), distance(now, other) / distance(before, other) || 1);
      this.stage.pan((before.x - now.x) / 2, (before.y - now.y) / 2);
    } else if (this.gesture.kind === "wipe") {
      this.stage.wipeTo(now);
    } else {
      this.stage.pan(before.x - now.x, before.y - now.y);
    }
  }

  release(event) {
    if (!this.down.delete(event.pointerId) || event.type === "pointercancel") return;
    const [{ kind, start }, end] = [this.gesture, pointOf(event)];
    if (kind === "pinch") return;
    const across = end.x - start.x;
    if (distance(start, end) < TAP_PIXELS) {
      this.tap(end);
    } else if (kind === "swipe" && Math.abs(across) > Math.max(SWIPE_PIXELS, Math.abs(end.y - start.y))) {
      this.stage.onswipe(-Math.sign(across));
    }
  }

  tap(point) {
    const last = this.lastTap;
    const double = last && point.time - last.time < DOUBLE_TAP_MS && distance(last, point) < 3 * TAP_PIXELS;
    this.lastTap = double ? null : point;
    if (double) this.stage.toggleZoom(point);
  }
}

export function listenToGestures(stage) {
  const [{ node }, pointers] = [stage, new Pointers(stage)];
  node.addEventListener("pointerdown", (event) => pointers.press(event));
  node.addEventListener("pointermove", (event) => pointers.move(event));
  node.addEventListener("pointerup", (event) => pointers.release(event));
  node.addEventListener("pointercancel", (event) => pointers.release(event));
  // One finger may scroll the page, but two belong to the image.
  node.addEventListener("touchmove", (event) => event.touches.length > 1 && event.preventDefault(), { passive: false });
  listenToWheel(stage);
}
