// Plays the playback in the page: time, controls, commentary and hands. Users' text is only ever set as text.

const playback = JSON.parse(byId("playback").textContent);
const STRAY = 300; // mm from where the pieces were put, beyond which the view follows only those that have a label

// The corners of the pieces where they are put, and of a patch of ground under them.
function builtPoints() {
  const points = playback.actors.flatMap((piece) => piece.frames.slice(0, piece.enters ? 2 : 1).flatMap((row) => cornersOf(piece, poseIn(row))));
  const middle = new THREE.Box3().setFromPoints(points).getCenter(new THREE.Vector3());
  for (const x of [-70, 70]) for (const y of [-50, 50]) points.push(new THREE.Vector3(middle.x + x, middle.y + y, 0));
  return points;
}

function describeJoint({ piece, on, load, margin, range, force }) {
  if (force) return `${on} pushes ${piece}\nwith ${Math.hypot(...force).toFixed(1)} grams`;
  const holds = margin === null ? "its margin is not known" : `holds ${margin < range[1] ? "until" : "when"} the table tilts ${margin.toFixed(1)}°`;
  return `${piece} on ${on}\ncarries ${load.toFixed(1)} grams\n${holds}`;
}

class Replay {
  constructor(stage) {
    this.stage = stage;
    this.time = 0;
    this.playing = false;
    this.cast = new Cast(stage, playback);
    this.joints = (playback.joints ?? []).map((joint) => stage.addJoint({ ...joint, range: playback.jointRange }));
    this.forces = (playback.forces ?? []).map((force) => stage.addJoint(force, forceMesh));
    const weak = this.joints.find((mesh) => mesh.userData.weak);
    this.weakFlag = weak && stage.addFlag(weak, `▼ weak joint: ${weak.userData.piece} on ${weak.userData.on}, ${weak.userData.margin.toFixed(1)}°`, "failure");
    if (this.joints.length) this.explainJoints();
    this.writeCommentary();
    this.listen();
    const points = builtPoints();
    this.built = new THREE.Box3().setFromPoints(points);
    stage.frame(points);
  }

  explainJoints() {
    const [least, most] = playback.jointRange.map((degrees) => `${degrees.toFixed(1)}°`);
    byId("weakest").textContent = least;
    byId("strongest").textContent = `${most} and more`;
    byId("unknown").hidden = playback.joints.every(({ margin }) => margin !== null);
    byId("legend").hidden = false;
    byId("forces").onchange = () => this.seek(this.time);
    const toward = playback.downhill;
    if (toward !== null) this.stage.compass.mark = { toward, text: `downhill toward ${Math.round(toward) % 360}°` };
  }

  // Several lines can share a time. The last of them is the current one, unless `line` says which.
  seek(time, line) {
    this.time = time = Math.min(Math.max(time, 0), playback.duration);
    this.highlight(line ?? playback.lines.findLastIndex((one) => one.time <= time));
    this.cast.seek(this.drawnTime(), { scores: this.scoresAt(line) });
    const built = this.joints.length > 0 && time >= playback.duration;
    for (const joint of this.joints) joint.visible = built;
    for (const arrow of this.forces) arrow.visible = built && byId("forces").checked;
    if (this.weakFlag) this.weakFlag.hidden = !built;
    this.stage.follow(this.followed().flatMap((mesh) => cornersOf(mesh.userData, mesh)));
    this.showControls();
    this.showHands();
    this.showTip();
  }

  // A score's own line lights its two roads alone, of all those that the turn's road crosses.
  scoresAt(line) {
    const isScore = (one) => one?.kind === "score";
    return isScore(playback.lines[line]) ? [playback.scores[playback.lines.slice(0, line).filter(isScore).length]] : playback.scores;
  }

  // The time whose pieces are drawn.
  drawnTime() {
    return this.time;
  }

  play(playing = !this.playing) {
    this.playing = playing;
    cancelAnimationFrame(this.ticking);
    if (playing && this.time >= playback.duration) this.time = 0;
    let before;
    const tick = (now) => {
      const elapsed = Math.min((now - (before ?? now)) / 1000, 0.1);
      before = now;
      this.playing = this.time + elapsed * byId("speed").value < playback.duration;
      this.seek(this.time + elapsed * byId("speed").value);
      if (this.playing) this.ticking = requestAnimationFrame(tick);
    };
    if (playing) this.ticking = requestAnimationFrame(tick);
    this.showControls();
  }

  jump(time, line) {
    this.play(false);
    this.seek(time, line);
  }

  // Shows a step when it has been done, just before the next line, and any other line at its own time.
  goToLine(number) {
    const { lines } = playback;
    const n = Math.min(number, lines.length - 1);
    if (n < 0) return this.jump(0, -1);
    this.jump(lines[n].kind === "step" ? Math.max(lines[n].time, lines[n + 1].time - 1e-3) : lines[n].time, n);
  }

  poses() {
    return this.cast.poses();
  }

  writeCommentary() {
    let turn = -1;
    this.items = playback.lines.map((line, n) => {
      const item = element(byId("commentary"), "li", line.kind);
      turn += line.kind === "turn";
      if (turn >= 0) item.classList.add(playback.turns[turn]);
      element(item, "button", "", line.text).onclick = () => this.goToLine(n);
      return item;
    });
  }

  // The pieces that the view widens for.
  followed() {
    const labelled = new Set(this.stage.flags.filter(({ label }) => !label.hidden).map(({ mesh }) => mesh));
    for (const { actors } of playback.failures) for (const n of actors) labelled.add(this.cast.meshes[n]);
    return this.cast.meshes.filter((mesh) => mesh.visible && (labelled.has(mesh) || this.built.distanceToPoint(mesh.position) < STRAY));
  }

  showControls() {
    byId("play").textContent = this.playing ? "Pause" : this.time >= playback.duration ? "Replay" : "Play";
    byId("scrub").value = this.time;
    byId("clock").textContent = `${this.time.toFixed(2)} / ${playback.duration.toFixed(2)} s`;
    byId("previous").ariaDisabled = this.line < 0;
    byId("next").ariaDisabled = this.line === playback.lines.length - 1;
  }

  highlight(line) {
    if (line === this.line) return;
    this.line = line;
    this.items.forEach((item, n) => {
      item.classList.toggle("now", n === line);
      item.classList.toggle("later", n > line);
    });
    this.scrollToLine();
  }

  // Keeps the current line in the middle of the list, or at its top if it is too long for that.
  scrollToLine() {
    const [list, item] = [byId("commentary"), this.items[this.line]];
    list.scrollTop = item ? item.offsetTop - Math.max(0, list.clientHeight - item.offsetHeight) / 2 : 0;
  }

  showHands() {
    const now = playback.hands && lastAt(playback.hands, this.time);
    if (!now || now === this.hands) return;
    this.hands = now;
    showHands(now.hands, now.player, now.out);
  }

  showTip() {
    const piece = this.pointer && this.stage.pick(this.pointer);
    showTip(this.pointer, piece && (piece.kind ? describePiece(piece, this.time) : describeJoint(piece)));
  }

  keys() {
    const speed = byId("speed");
    const faster = (by) => (speed.selectedIndex = Math.min(Math.max(speed.selectedIndex + by, 0), speed.length - 1));
    return {
      " ": () => this.play(),
      arrowleft: () => this.jump(this.time - 0.5 * speed.value),
      arrowright: () => this.jump(this.time + 0.5 * speed.value),
      ",": () => this.jump(this.time - 0.004),
      ".": () => this.jump(this.time + 0.004),
      p: () => this.goToLine(this.line - 1),
      n: () => this.goToLine(this.line + 1),
      home: () => this.jump(0),
      end: () => this.jump(playback.duration),
      "-": () => faster(-1),
      "+": () => faster(1),
      "=": () => faster(1),
      ...this.stage.viewKeys,
    };
  }

  listen() {
    const point = (event) => {
      this.pointer = event && { offsetX: event.offsetX, offsetY: event.offsetY };
      this.showTip();
    };
    const canvas = this.stage.renderer.domElement;
    canvas.addEventListener("pointermove", (event) => point(event.buttons ? null : event));
    canvas.addEventListener("pointerdown", point); // a finger cannot hover
    canvas.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && point(null));
    byId("cars").onclick = ({ currentTarget }) => (currentTarget.ariaExpanded = currentTarget.ariaExpanded !== "true");
    byId("play").onclick = () => this.play();
    byId("previous").onclick = () => this.goToLine(this.line - 1);
    byId("next").onclick = () => this.goToLine(this.line + 1);
    new ResizeObserver(() => this.scrollToLine()).observe(byId("commentary"));
    new ResizeObserver(() => markTimeline(byId("marks"), playback, (time) => this.jump(time))).observe(byId("marks"));
    byId("scrub").max = playback.duration;
    byId("scrub").oninput = (event) => this.jump(+event.target.value);

    const keys = this.keys();
    addEventListener("keydown", (event) => {
      const action = keys[event.key.toLowerCase()];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    });
    addEventListener("keyup", (event) => event.key === " " && event.preventDefault()); // or it presses a button too
  }
}
