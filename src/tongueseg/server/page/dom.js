export const $ = (id) => document.getElementById(id);

// Children that are strings stay text, whatever they hold.
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// The API counts pixels' centres, and SVG their corners.
export function drawOutline(polygon, points = []) {
  polygon.setAttribute("points", points.map(([x, y]) => `${x + 0.5},${y + 0.5}`).join(" "));
}

export function showTrouble(text = "") {
  $("trouble").textContent = text;
  $("trouble").hidden = !text;
}

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
