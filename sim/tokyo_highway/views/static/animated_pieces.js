// Shows a playback's pieces at any moment, with the players' hands and the tooltip.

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

const poseIn = (row) => ({ position: new THREE.Vector3().fromArray(row, 1), quaternion: new THREE.Quaternion().fromArray(row, 4) });

function cornersOf({ size }, { position, quaternion }) {
  return Array.from({ length: 8 }, (_, corner) => {
    const offset = size.map((side, axis) => (corner & (1 << axis) ? side : -side) / 2);
    return new THREE.Vector3(...offset).applyQuaternion(quaternion).add(position);
  });
}

function describePiece(piece, time) {
  const state = lastAt(piece.states, time, (change) => change[0])?.[1] ?? "standing";
  return [piece.id, ...piece.words, `${piece.owner ? `${piece.owner}'s, ` : ""}${state}`].join("\n");
}

const STRIKE_GLOW = 0.4; // seconds; less than the pause that ends a playback, or the piece would stay lit in the web app

class Cast {
  constructor(stage, playback) {
    Object.assign(this, { stage, playback });
    this.meshes = playback.actors.map((piece) => stage.add(piece));
    this.paints = this.meshes.map((mesh) => mesh.material.color.clone());
    this.losses = playback.marks.filter((mark) => mark.kind === "eliminated");
    this.flags = this.losses.map((loss) => {
      const why = loss.why === "road-moved" ? ": road moved" : loss.why === "touched" && loss.by ? ` by ${loss.by}` : "";
      return stage.addFlag(this.meshes[loss.actor], `✕ ${playback.actors[loss.actor].id} out${why}`, "eliminated");
    });
    this.failureFlags = playback.failures.map(({ actors, text }) => stage.addFlag(this.meshes[actors[0]], `▼ ${text}`, "failure"));
  }

  // `lit` maps ids to colours that they glow in. The roads of each of `scores` are gold while it lasts.
  seek(time, { lit = new Map(), scores = this.playback.scores } = {}) {
    const { playback } = this;
    const lasts = (one) => time >= one.time && (one.until === null || time < one.until);
    const scoring = scores.filter(lasts).flatMap(({ actors }) => actors);
    setPose(this.stage.table, playback.table, time);
    const failure = playback.failures.find(lasts);
    playback.actors.forEach((piece, n) => {
      const mesh = this.meshes[n];
      const out = this.losses.some((loss) => loss.actor === n && loss.time <= time); // an eliminated car stays visible, but translucent
      const there = time >= piece.enters && (piece.leaves === null || time < piece.leaves);
      const struck = this.losses.some((loss) => loss.why === "touched" && loss.by === piece.id && time >= loss.time && time < loss.time + STRIKE_GLOW);
      const first = failure?.actors.includes(n);
      setPose(mesh, piece.frames, time);
      mesh.visible = there || out;
      mesh.castShadow = there;
      mesh.material.opacity = out ? 0.4 : 1;
      mesh.material.color.set(first ? WOOD.pillar : scoring.includes(n) ? GOLD : this.paints[n]); // on blue or grey, the glow would not be orange
      mesh.material.emissive.set(lit.get(piece.id) ?? (out || struck ? "#6d1487" : first ? "#b03c00" : scoring.includes(n) ? "#6b5200" : "#000000"));
    });
    this.losses.forEach((loss, n) => (this.flags[n].hidden = time < loss.time));
    playback.failures.forEach((one, n) => (this.failureFlags[n].hidden = one !== failure || !this.meshes[one.actors[0]].visible));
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

// A table with a row for each player, and for a small screen a line with their cars alone. `out` lists those who take no more turns.
function showHands(hands, toMove, out = []) {
  byId("cars").hidden = false;
  byId("cars").replaceChildren();
  element(byId("cars"), "small", "", "Cars in hand");
  for (const [player, { cars }] of Object.entries(hands)) {
    element(byId("cars"), "b", `${player}${out.includes(player) ? " out" : ""}`, `${SIGNS[player]} ${cars}`).title = player;
  }
  byId("hands").hidden = false;
  byId("hands").replaceChildren();
  const table = element(byId("hands"), "table", "");
  const [first] = Object.values(hands);
  const [kinds, sizes] = [element(table, "tr", "kinds"), element(table, "tr", "sizes")];
  Object.assign(element(kinds, "th", "", "In hand"), { rowSpan: 2 });
  for (const [name, counts] of [["grey" in first.pillars ? "Discs" : "Pillars", first.pillars], ["Roads", first.roads], ["Cars", { cars: 0 }]]) {
    const names = Object.keys(counts);
    element(kinds, "th", "", name).colSpan = names.length;
    for (const size of names) element(sizes, "th", "", names.length > 1 ? size : "");
  }
  for (const [player, hand] of Object.entries(hands)) {
    const standing = out.includes(player) ? "out" : player === toMove ? "moving" : "";
    const row = element(table, "tr", `hand ${player} ${standing}`);
    const name = element(row, "th", "", `${SIGNS[player]} ${player[0].toUpperCase()}${player.slice(1)}`);
    if (standing) element(name, "small", "", standing === "out" ? " is out" : " to move");
    for (const count of [...Object.values(hand.pillars), ...Object.values(hand.roads), hand.cars]) element(row, "td", count ? "" : "none", count);
  }
}

// Each player's chance of winning, and what is left for a draw.
function showChances(parent, chances) {
  let draw = 100;
  for (const [player, share] of Object.entries(chances)) {
    draw -= Math.round(100 * share);
    element(parent, "span", `share ${player}`, `${SIGNS[player]} ${Math.round(100 * share)}%`).title = `The chance that ${player} wins`;
  }
  const rest = Object.values(chances).reduce((left, share) => left - share, 1);
  element(parent, "span", "share draw", `draw ${rest < 0.005 ? 0 : Math.max(0, draw)}%`);
}

function showTip(pointer, text) {
  const [tip, stage] = [byId("tip"), byId("stage")];
  tip.hidden = !pointer || !text;
  if (tip.hidden) return;
  tip.textContent = text;
  tip.style.left = 0; // or its last place would squeeze it
  tip.style.left = `${Math.max(4, Math.min(pointer.offsetX + 14, stage.clientWidth - tip.offsetWidth - 4))}px`;
  tip.style.top = `${Math.max(4, Math.min(pointer.offsetY + 14, stage.clientHeight - tip.offsetHeight - 4))}px`;
}
