// Loads and decodes images before they are shown, so that a change of image never flashes.

const MOST_KEPT = 48;
const kept = new Map();

function fetchImage(source) {
  return new Promise((resolve, reject) => {
    const image = new Image();
    // Browsers refuse to decode ahead when memory is short. The image can be shown all the same.
    const done = () => resolve(image);
    image.onload = () => image.decode().then(done, done);
    image.onerror = () => {
      kept.delete(source);
      reject(
        new Error(`The file ${source} cannot be loaded. Keep its folder beside index.html when you move the report.`),
      );
    };
    image.src = source;
  });
}

export function loadImage(source) {
  const loading = kept.get(source) ?? fetchImage(source);
  kept.delete(source);
  kept.set(source, loading);
  if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value);
  return loading;
}

export function preload(sources) {
  return Promise.allSettled(sources.map(loadImage));
}
