// Places the labels that point at pieces: each whole inside the view, and clear of the controls and of each other.

const FLAG_GAP = 4; // pixels
// Where a label may go, from its piece, nearest and highest first: a share of its width sideways, and pixels upward.
const FLAG_SPOTS = [36, 62, -36, 88, -62, 114, -88, 140, -114, 166].flatMap((lift) => [0, -0.45, 0.45].map((share) => [share, lift]));
const SPOT_COST = 40; // square pixels of covered pieces that are worth going one spot further down that list

function overlap(a, b) {
  const along = (start, size) => Math.min(a[start] + a[size], b[start] + b[size]) - Math.max(a[start], b[start]) + FLAG_GAP;
  return Math.max(0, along("x", "width")) * Math.max(0, along("y", "height"));
}

// `flags` are labels in `view`, each with the pixel of its piece. A label whose piece is out of sight is not shown.
// `others` are the pixels of the pieces, which labels avoid where they can.
function placeFlags(view, flags, others) {
  const frame = view.getBoundingClientRect();
  const taken = boxesIn(view, CONTROLS);
  const inSight = ({ x, y, behind }) => !behind && x >= 0 && x <= frame.width && y >= 0 && y <= frame.height;
  const pieces = others.filter(inSight).map(({ x, y }) => ({ x: x - 8, y: y - 8, width: 16, height: 16 }));
  for (const flag of flags) {
    const { label, x, y } = flag;
    label.style.visibility = inSight(flag) ? "visible" : "hidden";
    if (!inSight(flag)) continue;
    const { offsetWidth: width, offsetHeight: height } = label;
    const inside = (start, size, room) => Math.max(FLAG_GAP, Math.min(start, room - size - FLAG_GAP));
    const spots = FLAG_SPOTS.map(([share, lift]) => ({
      x: inside(x + (share - 0.5) * width, width, frame.width),
      y: inside(y - lift - height / 2, height, frame.height),
      width,
      height,
    }));
    const covered = (spot, boxes) => boxes.reduce((sum, box) => sum + overlap(spot, box), 0);
    const costs = spots.map((spot, n) => 100 * covered(spot, taken) + covered(spot, pieces) + SPOT_COST * n);
    const spot = spots[costs.indexOf(Math.min(...costs))];
    taken.push(spot);

    // The leader runs from the nearest point of the label to the piece.
    const [u, v] = [Math.min(Math.max(x - spot.x, 8), width - 8), y > spot.y ? height : 0];
    const [across, down] = [x - spot.x - u, y - spot.y - v];
    label.style.translate = `${spot.x}px ${spot.y}px`;
    const leader = { x: `${u}px`, y: `${v}px`, length: `${Math.hypot(across, down) - 4}px`, angle: `${Math.atan2(down, across)}rad` };
    for (const [name, value] of Object.entries(leader)) label.style.setProperty(`--leader-${name}`, value);
  }
}
