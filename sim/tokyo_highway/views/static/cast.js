// A film's pieces on a stage at any moment, and the hands and the tip that go with them.

const byId = (id) => document.getElementById(id);
const lastAt = (items, time, timeOf = (item) => item.time) => items.findLast((item) => timeOf(item) <= time);

function element(parent, tag, className, textContent = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent }));
}

// Frames are rows of time, position and rotation.
function setPose(object, frames, time) {
  let [low, high] = [0, frames.length - 1];
  if (time >= frames[high][0]) low = high;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (frames[middle][0] <= time) low = middle;
    else high = middle;
  }
  const [a, b] = [frames[low], frames[high]];
  const share = b[0] > a[0] ? Math.max(0, (time - a[0]) / (b[0] - a[0])) : 0;
  const mixed = a.map((value, n) => value + share * (b[n] - value));
  object.position.fromArray(mixed, 1);
  object.quaternion.fromArray(mixed, 4).normalize();
}

function describePiece(actor, time) {
  const sides = (actor.kind === "pillar" ? actor.size.slice(1) : actor.size).map((side) => +side.toFixed(2)).join(" × ");
  const state = lastAt(actor.states, time, (change) => change[0])?.[1] ?? "standing";
  return `${actor.id}\n${actor.sizeName ?? ""} ${actor.kind}, ${sides} mm\n${actor.owner ? `${actor.owner}'s, ` : ""}${state}`;
}

const STRIKE_GLOW = 0.4; // seconds; less than the pause that ends a film, or the piece would stay lit at the table

class Cast {
  constructor(stage, film) {
    Object.assign(this, { stage, film });
    this.meshes = film.actors.map((actor) => stage.add(actor));
    this.losses = film.marks.filter((mark) => mark.kind === "eliminated");
    this.flags = this.losses.map((loss) => {
      const why = loss.why === "road-moved" ? ": road moved" : loss.why === "touched" && loss.by ? ` by ${loss.by}` : "";
      return stage.addFlag(this.meshes[loss.actor], `✕ ${film.actors[loss.actor].id} out${why}`, "eliminated");
    });
    if (film.failure) {
      const { actor } = film.failure;
      this.failureFlag = stage.addFlag(this.meshes[actor], `▼ ${film.actors[actor].id} went first`, "failure");
    }
  }

  // `lit` maps ids to colours that they glow in.
  seek(time, lit = new Map()) {
    const { film } = this;
    setPose(this.stage.table, film.table, time);
    film.actors.forEach((actor, n) => {
      const mesh = this.meshes[n];
      const out = this.losses.some((loss) => loss.actor === n && loss.time <= time); // it stays as a ghost
      const there = time >= actor.enters && (actor.leaves === null || time < actor.leaves);
      const struck = this.losses.some((loss) => loss.why === "touched" && loss.by === actor.id && time >= loss.time && time < loss.time + STRIKE_GLOW);
      const first = film.failure?.actor === n && time >= film.failure.time;
      setPose(mesh, actor.frames, time);
      mesh.visible = there || out;
      mesh.castShadow = there;
      mesh.material.opacity = out ? 0.4 : 1;
      mesh.material.emissive.set(lit.get(actor.id) ?? (out || struck ? "#6d1487" : first ? "#b03c00" : "#000000"));
    });
    this.losses.forEach((loss, n) => (this.flags[n].hidden = time < loss.time));
    if (film.failure) this.failureFlag.hidden = time < film.failure.time || !this.meshes[film.failure.actor].visible;
    this.stage.redraw();
  }

  // The pieces that are on the table now.
  present() {
    return this.meshes.filter((mesh) => mesh.visible && mesh.castShadow);
  }

  poses() {
    const pose = (mesh) => ({ position: mesh.position.toArray(), xyzw: mesh.quaternion.toArray(), screen: this.stage.onScreen(mesh) });
    return Object.fromEntries(this.present().map((mesh) => [mesh.userData.id, pose(mesh)]));
  }
}

function showHands(hands, toMove) {
  byId("hands").hidden = false;
  byId("hands").replaceChildren();
  for (const [player, hand] of Object.entries(hands)) {
    const moving = player === toMove;
    const card = element(byId("hands"), "div", `hand ${player}${moving ? " moving" : ""}`);
    element(card, "b", "", `${player === "red" ? "● Red" : "≡ Blue"}${moving ? " to move" : ""}`);
    const rows = ["pillars", "roads"].flatMap((kind) => Object.entries(hand[kind]).map(([size, count]) => [`${size} ${kind}`, count]));
    for (const [name, count] of [...rows, ["cars", hand.cars]]) {
      const row = element(card, "div", "");
      element(row, "span", "", name);
      element(row, "span", "", count);
    }
  }
}

function showTip(pointer, text) {
  const [tip, stage] = [byId("tip"), byId("stage")];
  tip.hidden = !pointer || !text;
  if (tip.hidden) return;
  tip.textContent = text;
  tip.style.left = `${Math.min(pointer.offsetX + 14, stage.clientWidth - tip.offsetWidth - 4)}px`;
  tip.style.top = `${Math.min(pointer.offsetY + 14, stage.clientHeight - tip.offsetHeight - 4)}px`;
}
