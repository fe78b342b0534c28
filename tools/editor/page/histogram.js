import { byId, contextOf } from "./dom.js";

const mostSamples = 1 << 17;
const colours = ["#e5484d", "#2fb46e", "#3e7bfa"];

/**
 * Counts red, green and blue where the picture is not transparent. A large picture is sampled.
 * @param {ImageData} picture
 */
function count({ data, width, height }) {
  const [red, green, blue] = colours.map(() => new Uint32Array(256));
  const step = Math.ceil((width * height) / mostSamples);
  for (let y = 0; y < height; ++y)
    for (let at = 4 * (y * width + (y % step)); at < 4 * (y + 1) * width; at += 4 * step) {
      if (data[at + 3] === 0) continue;
      ++red[data[at]];
      ++green[data[at + 1]];
      ++blue[data[at + 2]];
    }
  return [red, green, blue];
}

/** @param {ImageData} picture */
export function drawHistogram(picture) {
  const channels = count(picture);
  // A few spikes, as from clipping or a flat ground, run off the top rather than flatten the rest.
  const heights = channels.flatMap((counts) => [...counts].filter(Boolean)).sort((a, b) => b - a);
  const top = 1.15 * (heights[Math.floor(heights.length / 50)] ?? 1);

  const canvas = byId("histogram", HTMLCanvasElement);
  const context = contextOf(canvas);
  context.reset();
  context.setTransform(canvas.width / 256, 0, 0, -canvas.height / top, 0, canvas.height);
  context.globalCompositeOperation = "screen";
  channels.forEach((counts, channel) => {
    context.fillStyle = colours[channel];
    counts.forEach((number, code) => context.fillRect(code, 0, 1, Math.min(number, top)));
  });
}
