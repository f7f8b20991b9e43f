// The photo with its marks: drawing, zooming, dragging and the magnifier. Points are in the photo's own pixels.
"use strict";

const byId = (id) => document.getElementById(id);
const REACH = 16; // screen pixels from a mark, within which a press takes it
const TAP = 6; // screen pixels that a tap may wander
const MAGNIFIED = 4; // times the view
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

function shape(parent, name, attributes, text = "") {
  const made = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", name));
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.textContent = text;
  return made;
}

// Each point that can be dragged, as the array that holds it.
function pointsOf({ sheet, pillar, road }) {
  return [...sheet.corners, ...pillar.map(({ top }) => top), ...road.filter(({ down }) => down).map(({ down }) => down)];
}

function endsOf(marks, { on, down }) {
  const tops = [on].flat().map((id) => marks.pillar.find((pillar) => pillar.id === id).top);
  return down ? [tops[0], down] : tops;
}

class PhotoView {
  // `page` has the marks, and is told of taps and drags.
  constructor(page) {
    Object.assign(this, { page, svg: byId("view"), fingers: new Map(), middle: [0, 0], zoom: 1, size: [1, 1] });
    this.svg.onpointerdown = (event) => this.press(event);
    this.svg.onpointermove = (event) => this.move(event);
    this.svg.onpointerup = this.svg.onpointercancel = (event) => this.release(event);
    this.svg.onpointerleave = () => this.magnify(null);
    this.svg.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoomBy(Math.exp(-event.deltaY / 400), this.pointAt(event));
    });
    byId("zoom-in").onclick = () => this.zoomBy(1.5, this.middle);
    byId("zoom-out").onclick = () => this.zoomBy(1 / 1.5, this.middle);
    new ResizeObserver(() => this.draw()).observe(this.svg);
  }

  open(address, size) {
    for (const [key, value] of Object.entries({ href: address, width: size[0], height: size[1] })) byId("photo").setAttribute(key, value);
    Object.assign(this, { size, zoom: 1, middle: size.map((side) => side / 2) });
  }

  // The photo's pixels for each of the screen's.
  get unit() {
    const { width, height } = this.svg.getBoundingClientRect();
    return Math.max(this.size[0] / width, this.size[1] / height) / this.zoom;
  }

  pointAt({ clientX, clientY }) {
    const { left, top, width, height } = this.svg.getBoundingClientRect();
    return [clientX - left - width / 2, clientY - top - height / 2].map((offset, n) => this.middle[n] + offset * this.unit);
  }

  inPicture(point) {
    return point.map((value, n) => Math.round(10 * Math.min(Math.max(value, 0), this.size[n])) / 10);
  }

  zoomBy(factor, about) {
    const zoom = Math.min(Math.max(this.zoom * factor, 1), 20);
    this.middle = zoom === 1 ? this.size.map((side) => side / 2) : about.map((value, n) => value + ((this.middle[n] - value) * this.zoom) / zoom);
    this.zoom = zoom;
    this.draw();
  }

  nearest(point, among, reach = REACH) {
    const near = among.filter((other) => distance(point, other) < reach * this.unit);
    return near.sort((a, b) => distance(point, a) - distance(point, b))[0];
  }

  press(event) {
    if (event.button || !this.page.marks) return;
    this.svg.setPointerCapture(event.pointerId);
    this.fingers.set(event.pointerId, [event.clientX, event.clientY]);
    if (this.fingers.size > 1) {
      this.pressed.wandered = true;
      return;
    }
    const point = this.pointAt(event);
    const held = this.nearest(point, pointsOf(this.page.marks));
    this.pressed = { point, held, from: held && [...held], screen: [event.clientX, event.clientY] };
    this.magnify(held ?? point, event);
  }

  move(event) {
    const [now, before] = [[event.clientX, event.clientY], this.fingers.get(event.pointerId)];
    if (!before) return this.magnify(this.page.marks && this.pointAt(event), event);
    const { pressed } = this;
    const other = [...this.fingers].find(([id]) => id !== event.pointerId)?.[1];
    this.fingers.set(event.pointerId, now);
    if (other) {
      pressed.pinched = true;
      return this.zoomBy(distance(now, other) / (distance(before, other) || 1), this.pointAt({ clientX: other[0], clientY: other[1] }));
    }
    pressed.wandered ||= distance(now, pressed.screen) > TAP;
    if (!pressed.wandered) return undefined;
    if (pressed.held && !pressed.pinched) {
      pressed.held.splice(0, 2, ...this.inPicture(this.pointAt(event).map((value, n) => pressed.from[n] + value - pressed.point[n])));
      pressed.dragged = true;
    } else this.middle = this.inPicture(this.middle.map((value, n) => value - (now[n] - before[n]) * this.unit));
    this.magnify(pressed.dragged && pressed.held, event);
    return this.draw();
  }

  release(event) {
    if (!this.fingers.delete(event.pointerId) || this.fingers.size) return;
    const { point, wandered, dragged } = this.pressed;
    this.magnify(null);
    if (dragged) this.page.changed();
    else if (!wandered && event.type === "pointerup" && distance(point, this.inPicture(point)) < 1) this.page.tap(this.inPicture(point));
  }

  // It lies in the top corner that is further from the finger.
  magnify(point, event) {
    const glass = byId("magnifier");
    glass.toggleAttribute("hidden", !point);
    if (!point) return;
    const [[u, v], half] = [point, (70 * this.unit) / MAGNIFIED];
    glass.classList.toggle("right", event.clientX < this.svg.getBoundingClientRect().width / 2);
    glass.setAttribute("viewBox", `${u - half} ${v - half} ${2 * half} ${2 * half}`);
    byId("cross").setAttribute("d", `M${u - half} ${v}h${2 * half}M${u} ${v - half}v${2 * half}`);
  }

  draw() {
    const { marks, sketch, chosen, outcome } = this.page;
    if (!marks) return;
    const { unit } = this;
    const { width, height } = this.svg.getBoundingClientRect();
    this.svg.setAttribute("viewBox", `${this.middle[0] - (width * unit) / 2} ${this.middle[1] - (height * unit) / 2} ${width * unit} ${height * unit}`);
    const [model, layer] = [byId("model"), byId("marks")];
    for (const group of [model, layer]) group.replaceChildren();
    for (const { rims } of Object.values(sketch?.pillars ?? {})) rims.forEach((points, n) => shape(model, "polygon", { points, class: n ? "" : "foot" }));
    for (const points of sketch?.roads ?? []) shape(model, "polygon", { points });
    const label = (parent, [x, y], text) => shape(parent, "text", { x, y, "font-size": 13 * unit }, text);
    const dot = (parent, [cx, cy], text) => {
      shape(parent, "circle", { cx, cy, r: 5 * unit });
      label(parent, [cx, cy - 10 * unit], text);
    };
    const { corners } = marks.sheet;
    shape(layer, "polyline", { points: corners.length === 4 ? [...corners, corners[0]] : corners });
    corners.forEach((corner, n) => dot(layer, corner, n + 1));
    for (const road of marks.road) {
      const [[x1, y1], [x2, y2]] = endsOf(marks, road);
      const group = shape(layer, "g", { class: road === chosen ? "chosen" : "" });
      shape(group, "line", { x1, y1, x2, y2 });
      if (road.down) dot(group, road.down, "");
      if (road.cars) label(group, [(x1 + x2) / 2, (y1 + y2) / 2 + 4 * unit], "▰".repeat(road.cars));
    }
    for (const pillar of marks.pillar) {
      const guess = sketch?.pillars?.[pillar.id]?.discs;
      const isOpen = outcome?.pillars[pillar.id]?.could_be.length > 1;
      const kinds = [pillar.start, pillar.junction && "junction", pillar === chosen && "chosen", isOpen && "open"];
      const discs = pillar.discs ?? (pillar.start ? 1 : guess && `${guess}?`) ?? "";
      dot(shape(layer, "g", { class: kinds.filter(Boolean).join(" ") }), pillar.top, `${pillar.id} ${discs}`);
    }
  }
}
