// The geometry of pan and zoom.
// A camera is {zoom, x, y}: screen pixels per image pixel, and the image's point in the middle of a pane.
// null fits the whole image. `frame` is the image's size in pixels, and `pane` a pane's size in CSS pixels.

const MOST_ZOOM = 64;

export const within = (value, least, most) => Math.min(Math.max(value, least), most);

export class Geometry {
  constructor(frame, pane) {
    this.frame = frame;
    this.pane = pane.map((length) => length * devicePixelRatio);
    this.fit = Math.min(this.pane[0] / frame[0], this.pane[1] / frame[1]);
  }

  // The nearest camera that keeps the image in sight: centred while it is small, and without a gap when it is large.
  bounded(camera) {
    const [width, height] = this.frame;
    const zoom = within(camera?.zoom ?? this.fit, Math.min(this.fit, 1), Math.max(this.fit, MOST_ZOOM));
    const centre = (wish, length, room) => {
      const half = Math.min(room / zoom, length) / 2;
      return within(wish ?? 0, half, length - half);
    };
    return { zoom, x: centre(camera?.x, width, this.pane[0]), y: centre(camera?.y, height, this.pane[1]) };
  }

  // Keeps the point in place that lies (dx, dy) CSS pixels from the pane's middle.
  zoomed(camera, factor, dx = 0, dy = 0) {
    const old = this.bounded(camera);
    const { zoom } = this.bounded({ zoom: old.zoom * factor });
    if (Math.abs(zoom / this.fit - 1) < 1e-6) return null;
    const shift = devicePixelRatio * (1 / old.zoom - 1 / zoom);
    return this.bounded({ zoom, x: old.x + dx * shift, y: old.y + dy * shift });
  }

  // To the next power of two, at which every pixel has the same size on the screen.
  stepped(camera, direction) {
    const level = Math.log2(this.bounded(camera).zoom);
    const next = direction > 0 ? Math.floor(level + 1e-6) + 1 : Math.ceil(level - 1e-6) - 1;
    return this.zoomed(camera, 2 ** (next - level));
  }

  panned(camera, dx, dy) {
    if (!camera) return null;
    const { zoom, x, y } = this.bounded(camera);
    return this.bounded({ zoom, x: x + (dx * devicePixelRatio) / zoom, y: y + (dy * devicePixelRatio) / zoom });
  }

  isZoomedIn(camera) {
    return this.bounded(camera).zoom > this.fit * 1.001;
  }

  // [x, y, width, height] of the part in sight, in whole pixels of the image.
  visibleBox(camera) {
    const { zoom, x, y } = this.bounded(camera);
    const [width, height] = this.pane.map((room, axis) => within(Math.floor(room / zoom), 1, this.frame[axis]));
    const start = (middle, length, most) => within(Math.round(middle - length / 2), 0, most - length);
    return [start(x, width, this.frame[0]), start(y, height, this.frame[1]), width, height];
  }
}

// The address holds the zoom in per cent.
export function cameraFrom({ zoom, x, y }) {
  return zoom > 0 ? { zoom: zoom / 100, x: Number(x) || 0, y: Number(y) || 0 } : null;
}

export function cameraFields(camera) {
  if (!camera) return { zoom: null, x: null, y: null };
  const rounded = (value) => Math.round(value * 100) / 100;
  return { zoom: rounded(camera.zoom * 100), x: rounded(camera.x), y: rounded(camera.y) };
}
