// Finds the part of the 3D view that no button or banner covers. A box is { x, y, width, height }, in pixels from the view's corner.

const CONTROLS = "nav, p, button, .compass";
const LEAST_ROOM = 48; // pixels; a gap between controls that is narrower than this is of no use

// The boxes of the visible elements in `view` that match the selector.
function boxesIn(view, selector) {
  const frame = view.getBoundingClientRect();
  return [...view.querySelectorAll(selector)]
    .map((control) => control.getBoundingClientRect())
    .filter(({ width, height }) => width && height)
    .map(({ x, y, width, height }) => ({ x: x - frame.x, y: y - frame.y, width, height }));
}

const isInBox = (point, { x, y, width, height }) => point.x >= x && point.x <= x + width && point.y >= y && point.y <= y + height;

// How large a picture of this width and height can be drawn in a box.
const scaleIn = ({ width, height }, [wide, high]) => Math.min(width / wide, height / high);

// The box within `whole`, and clear of all `covers`, in which a picture of this width and height can be drawn largest.
// If the covers leave no room, it is `whole`.
function uncoveredBox(whole, covers, picture) {
  const found = [];
  for (const top of [0, ...covers.map(({ y, height }) => y + height)]) {
    for (const bottom of [whole.height, ...covers.map(({ y }) => y)]) {
      const between = covers.filter(({ y, height }) => y < bottom && y + height > top).sort((a, b) => a.x - b.x);
      let left = 0;
      for (const { x, width } of [...between, { x: whole.width, width: 0 }]) {
        if (Math.min(x - left, bottom - top) >= LEAST_ROOM) found.push({ x: left, y: top, width: x - left, height: bottom - top });
        left = Math.max(left, x + width);
      }
    }
  }
  return found.sort((a, b) => scaleIn(b, picture) - scaleIn(a, picture) || b.width * b.height - a.width * a.height)[0] ?? whole;
}
