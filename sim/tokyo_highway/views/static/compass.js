// A compass in the corner of the view. It turns with the camera, and shows which way "toward 135°" is.

const ROSE_RADIUS = 27; // pixels
const LEAST_SQUASH = 0.48; // from the side, the rose stays as open as in the 3D view, so that it can be read
const BEARINGS = { 0: "0° +x", 90: "90° +y", 180: "180°", 270: "270°" };

class Compass {
  constructor(parent) {
    const add = (to, tag, attributes) => {
      const part = to.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
      for (const [name, value] of Object.entries(attributes)) part.setAttribute(name, value);
      return part;
    };
    const label = "Compass: directions count anticlockwise from +x";
    const svg = add(parent, "svg", { class: "compass", viewBox: "-75 -58 150 104", role: "img", "aria-label": label });
    this.rim = add(svg, "ellipse", { rx: ROSE_RADIUS });
    this.spokes = add(svg, "path", { class: "spokes" });
    const needles = ["needle", "needle second"].map((name) => add(svg, "path", { class: name }));
    this.names = Object.entries(BEARINGS).map(([degrees, text]) => [degrees, Object.assign(add(svg, "text", {}), { textContent: text })]);
    this.pointers = needles.map((needle, n) => ({ needle, caption: add(svg, "text", { class: n ? "second" : "caption" }) }));
    this.mark = null; // { toward, text }; the tilt of the table is shown beside it
  }

  // The directions of the screen's right, of the viewer, and of gravity, all in the board's axes.
  update(right, back, down) {
    const facing = Math.atan2(right.y, right.x) - Math.PI / 2;
    const squash = Math.max(LEAST_SQUASH, back.z);
    const spot = (degrees, share = 1) => {
      const angle = (degrees * Math.PI) / 180 - facing;
      return [share * ROSE_RADIUS * Math.sin(angle), share * ROSE_RADIUS * squash * Math.cos(angle)];
    };
    this.rim.setAttribute("ry", ROSE_RADIUS * squash);
    const spokes = Array.from({ length: 8 }, (_, n) => `M${spot(45 * n, n % 2 ? 0.7 : 0)}L${spot(45 * n)}`);
    this.spokes.setAttribute("d", spokes.join(""));
    for (const [degrees, name] of this.names) {
      const [x, y] = spot(degrees);
      name.setAttribute("x", x + (x / ROSE_RADIUS) * (5 + 3 * name.textContent.length));
      name.setAttribute("y", y + (y / ROSE_RADIUS / squash) * 9);
    }

    const tilt = (Math.atan2(Math.hypot(down.x, down.y), -down.z) * 180) / Math.PI;
    const downhill = (Math.round((Math.atan2(down.y, down.x) * 180) / Math.PI) + 360) % 360;
    const tilted = tilt >= 0.05 && { toward: downhill, text: `${this.mark ? "now " : ""}${tilt.toFixed(1)}° toward ${downhill}°` };
    const marks = [this.mark, tilted].filter(Boolean);
    this.pointers.forEach(({ needle, caption }, n) => {
      const mark = marks[n];
      needle.setAttribute("d", mark ? `M${spot(mark.toward)}L${spot(mark.toward + 140, 0.34)}L0,0L${spot(mark.toward - 140, 0.34)}Z` : "");
      caption.textContent = mark?.text ?? "";
      caption.setAttribute("y", -ROSE_RADIUS * squash - 23 - 14 * n);
    });
  }
}
