// Making and finding elements. Strings only ever become text nodes.

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 * @returns {T}
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof (type ?? HTMLElement))) throw new Error(`the page has no ${id}`);
  return /** @type {T} */ (found);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/**
 * @param {HTMLElement} handle
 * @param {(now: PointerEvent, before: PointerEvent) => void} move
 */
export function onDrag(handle, move) {
  handle.addEventListener("pointerdown", (before) => {
    if (before.button !== 0) return;
    before.stopPropagation();
    handle.setPointerCapture(before.pointerId);
    handle.onpointermove = (now) => {
      move(now, before);
      before = now;
    };
    handle.onlostpointercapture = () => (handle.onpointermove = null);
  });
}

/**
 * @param {HTMLElement} target
 * @param {Record<string, (event: KeyboardEvent) => void>} actions by key
 */
export function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    if (!(event.key in actions) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    actions[event.key](event);
  });
}

/**
 * Lets the pointer and the arrow keys move a handle across its parent, or down it if that is a column.
 * @param {HTMLElement} handle
 * @param {{start: number, margin: number}} range as fractions of the parent's size
 * @param {(fraction: number) => void} moved
 */
export function makeMovable(handle, { start, margin }, moved) {
  let at = start;
  /** @param {number} to */
  const move = (to) => {
    at = Math.min(Math.max(to, margin), 1 - margin);
    handle.ariaValueNow = (100 * at).toFixed();
    moved(at);
  };
  const parent = /** @type {HTMLElement} */ (handle.parentElement);
  onDrag(handle, ({ x, y }) => {
    const { left, top, width, height } = parent.getBoundingClientRect();
    move(getComputedStyle(parent).flexDirection === "column" ? (y - top) / height : (x - left) / width);
  });
  const [back, forth] = [() => move(at - 0.02), () => move(at + 0.02)];
  onKeys(handle, { ArrowLeft: back, ArrowUp: back, ArrowRight: forth, ArrowDown: forth });
  move(start);
}

/**
 * @param {Blob} contents
 * @param {string} name
 */
export function download(contents, name) {
  const href = URL.createObjectURL(contents);
  element("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
