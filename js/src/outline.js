// The edge of a mask.

const STEPS = [[1, 0], [0, 1], [-1, 0], [0, -1]]; // right, down, left, up: each a right turn from the last

/**
 * The corners of the edge of the piece that crosses the middle row, clockwise.
 * @param {Uint8Array} mask @param {number} width @param {number} top @param {number} bottom rows of its box
 */
export function outlineOf(mask, width, top, bottom) {
  const isInside = (/** @type {number} */ x, /** @type {number} */ y) => x >= 0 && x < width && mask[y * width + x] > 0;
  const first = mask.indexOf(255, Math.floor((top + bottom - 1) / 2) * width);
  const [startX, startY] = [first % width, Math.floor(first / width) + 1];
  /** @type {[number, number][]} */
  const corners = [];
  // It walks between pixels, with the tongue on its right, from the first pixel's left side upwards.
  let [x, y, heading] = [startX, startY, 3];
  do {
    const [dx, dy] = STEPS[heading];
    x += dx;
    y += dy;
    const isAhead = (/** @type {number} */ side) => isInside(x + (dx - side * dy - 1) / 2, y + (dy + side * dx - 1) / 2);
    const turn = isAhead(-1) ? 3 : isAhead(1) ? 0 : 1;
    if (turn) corners.push([x, y]);
    heading = (heading + turn) % 4;
  } while (x !== startX || y !== startY || heading !== 3);
  return corners;
}
