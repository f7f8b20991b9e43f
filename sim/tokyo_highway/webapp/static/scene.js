// The 3D view: an animation of the last change, the ghost of the next step, the weak joint and the piece with the least slack.

const GLOW = { plain: "#1f7a3d", score: "#1f7a3d", note: "#b35400", strike: "#6d1487", refused: "#c01010", chosen: "#1f7a3d" };
const LONGEST = 7; // seconds; a longer animation, such as a whole rebuild, is played faster
const BOXED_SPEED = 2.5; // a boxed turn has many discs to set, and nothing to watch unless one falls
const GLIDE = 500; // milliseconds that the camera takes to follow a growing game
const RING_CLEARANCE = 15; // mm round a ring that stay in view, for the discs of a pillar in it

const STEEP_VIEW = [0.25, -1, 1.15]; // crossings are easier to see from higher up, and so is a board on an upright phone

const isCalm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

// `count` points on a circle on the ground.
function circle([x, y], radius, count) {
  const angles = Array.from({ length: count }, (_, n) => (2 * Math.PI * n) / count);
  return angles.map((angle) => new THREE.Vector3(x + radius * Math.cos(angle), y + radius * Math.sin(angle), 0));
}

function ringMesh(centre, radii, color) {
  const count = 96;
  const geometry = new THREE.BufferGeometry().setFromPoints(radii.flatMap((radius) => circle(centre, radius, count)));
  const corners = Array.from({ length: count }, (_, n) => [n, (n + 1) % count]);
  geometry.setIndex(corners.flatMap(([a, b]) => [a, a + count, b + count, a, b + count, b]));
  const mesh = new THREE.Mesh(geometry, new THREE.MeshBasicMaterial({ color, transparent: true, opacity: 0.3, depthWrite: false }));
  mesh.position.z = 0.1;
  mesh.renderOrder = -1;
  return mesh;
}

// A golden coat for the ghost of a road that would score, and for each road that it would cross.
function highlightOf({ geometry, position, quaternion }) {
  const mesh = new THREE.Mesh(geometry, new THREE.MeshBasicMaterial({ color: GOLD, transparent: true, opacity: 0.7, depthWrite: false }));
  mesh.position.copy(position);
  mesh.quaternion.copy(quaternion);
  return Object.assign(mesh, { renderOrder: 1 });
}

class Scene {
  constructor(state) {
    this.stage = new Stage(byId("stage"), state.props.board, state.props.meshes);
    this.key = state.props.key;
    this.ghosts = [];
    this.endFlags = [];
    this.lit = new Map();
  }

  show(state, before) {
    const { stage } = this;
    if (state.version !== before?.version) {
      this.showGhost(null);
      stage.clear();
      if (state.props.key !== this.key) stage.setProps(state.props.board, state.props.meshes);
      this.key = state.props.key;
      this.film = state.film;
      this.cast = new Cast(stage, state.film);
      this.joint = this.slackFlag = null;
      const afresh = state.sessionId !== before?.sessionId;
      const goesOn = !afresh && state.filmFrom === before.filmFrom && state.at > before.at; // as when a bot adds its turn
      this.speed = state.hasDiscs && !state.film.marks.length ? BOXED_SPEED : 1;
      this.nameEnds(state.ends ?? []);
      this.frame(state, afresh);
      this.play(before && !isCalm(), goesOn ? this.time : 0);
    }
    this.weakest = state.margin?.toward === undefined ? null : { toward: state.margin.toward, text: `weakest toward ${state.margin.toward}°` };
    this.showDirection(this.typedToward);
    const joint = state.margin?.joint;
    if (joint && !this.joint) {
      const mesh = stage.addJoint({ at: joint.at, margin: state.margin.tilt });
      this.joint = { mesh, flag: stage.addFlag(mesh, `▼ weak joint: ${joint.text}`, "failure") };
      this.seek(this.time);
    }
    if (state.slack?.piece && !this.slackFlag) {
      this.slackFlag = stage.addFlag(this.meshOf(state.slack.piece), `↔ ${state.slack.label}`, "slack");
      this.seek(this.time);
    }
  }

  // The compass points the way that is being typed, or else the way in which the structure is weakest.
  showDirection(toward) {
    this.typedToward = toward;
    const mark = Number.isFinite(toward) ? { toward, text: `toward ${toward}°` } : this.weakest;
    if (JSON.stringify(mark) === JSON.stringify(this.stage.compass.mark)) return;
    this.stage.compass.mark = mark;
    this.stage.redraw();
  }

  meshOf(id) {
    return this.cast.meshes.findLast(({ userData }) => userData.id === id);
  }

  nameEnds(ends) {
    this.endFlags = ends.length > 1 ? ends.map(({ name, discs }) => this.stage.addFlag(this.meshOf(discs.at(-1)), name, "end")) : [];
  }

  // The ring round an open end in which the tool's pillar can stand.
  showRing(end, tool) {
    if (this.ring) discard(this.ring);
    for (const flag of this.endFlags) flag.classList.toggle("chosen", flag.textContent === end?.name);
    const radii = end?.rings[tool.which];
    this.ring = radii && ringMesh(end.top, radii, PAINT[document.body.dataset.player]);
    if (this.ring) this.stage.table.add(this.ring);
    this.stage.redraw();
  }

  // Fits a named view again if a piece, a ring, a hint or `ghosts` lie outside it or under a control, or if a large control has gone.
  keepInView(ghosts = []) {
    const { stage } = this;
    const name = stage.viewName;
    if (!name || document.body.classList.contains("slow")) return;
    stage.followed = [...(stage.bestMove ?? []), ...ghosts].flatMap((mesh) => cornersOf(mesh.userData, mesh));
    if (stage.hasGainedRoom() || !stage.shows([...stage.subject, ...stage.followed])) this.glide(() => stage.view(name));
  }

  // Moves the camera smoothly to where `jump` puts it, unless the user or a later fit moves it first.
  glide(jump) {
    const { camera, controls } = this.stage;
    const place = () => [camera.position.clone(), controls.target.clone()];
    const from = place();
    jump();
    const [to, began, name, fits] = [place(), performance.now(), this.stage.viewName, this.stage.fits];
    cancelAnimationFrame(this.gliding);
    const tick = () => {
      if (this.stage.viewName !== name || this.stage.fits !== fits) return;
      const share = isCalm() ? 1 : Math.min(1, (performance.now() - began) / GLIDE);
      [camera.position, controls.target].forEach((point, n) => point.lerpVectors(from[n], to[n], share * share * (3 - 2 * share)));
      controls.update();
      if (share < 1) this.gliding = requestAnimationFrame(tick);
      else this.onGlided();
    };
    tick();
  }

  // Says what the view must show: the board, the rings, and every piece with room for another on it.
  frame({ props, film, mode, ends = [] }, afresh) {
    const { stage } = this;
    const { bare, size: [length, width] } = props.board;
    const raised = (point, height) => point.clone().setZ(height + props.headroom);
    const ground = bare ? circle([0, 0], length / 2.2, 12) : cornersOf({ size: [length, width, 0] }, poseIn([0, 0, 0, 0, 0, 0, 0, 1]));
    const standing = film.actors.filter(({ leaves, states }) => leaves === null && states.at(-1)[1] !== "fallen");
    const corners = standing.flatMap((piece) => cornersOf(piece, poseIn(piece.frames.at(-1))));
    const rings = ends.flatMap(({ top, rings }) => {
      const rim = circle(top, Math.max(0, ...Object.values(rings).flat()) + RING_CLEARANCE, 24);
      return [...rim, ...rim.map((point) => raised(point, top[2]))];
    });
    const firstTier = ground.map((point) => raised(point, props.headroom / 2)); // so that the camera stays while that is built
    const points = [...ground, ...firstTier, ...corners.flatMap((point) => [point, raised(point, point.z)]), ...rings];
    if (!afresh) return stage.setSubject(points);
    const isSteep = (bare && mode === "game") || stage.element.clientHeight > stage.element.clientWidth;
    Object.assign(stage, { views: { ...VIEWS, ...(isSteep && { angle: STEEP_VIEW }) }, followed: [] });
    return stage.frame(points);
  }

  play(moving, from = 0) {
    cancelAnimationFrame(this.ticking);
    const { duration } = this.film;
    const began = performance.now();
    const tick = () => {
      this.seek(moving ? Math.min(duration, from + ((performance.now() - began) / 1000) * Math.max(this.speed, duration / LONGEST)) : duration);
      if (this.time < duration) this.ticking = requestAnimationFrame(tick);
    };
    tick();
  }

  seek(time) {
    this.time = time;
    this.cast.seek(time, { lit: this.lit, scores: this.ghosts.length ? [] : this.film.scores }); // beside a ghost, gold is what that would score
    for (const { userData, material } of this.cast.meshes) { // a building must not hide what is built behind it
      if (userData.sizeName === "building") Object.assign(material, { opacity: 0.55, depthWrite: false });
    }
    if (this.joint) this.joint.flag.hidden = !(this.joint.mesh.visible = time >= this.film.duration);
    for (const flag of [this.slackFlag, ...this.endFlags]) if (flag) flag.hidden = time < this.film.duration;
  }

  // Draws a ghost as the server describes it, and lights the pieces that are chosen or would be hit.
  showGhost(ghost, chosen = []) {
    const looks = JSON.stringify([ghost, chosen]);
    if (looks === this.looks) return;
    this.looks = looks;
    for (const mesh of this.ghosts) discard(mesh);
    this.ghosts = (ghost?.pieces ?? []).map((piece) => Object.assign(ghostMesh(piece, this.stage.meshes, GLOW[ghost.kind]), { userData: piece }));
    if (ghost?.arrow) {
      const line = new THREE.BufferGeometry().setFromPoints(ghost.arrow.map((end) => new THREE.Vector3(...end)));
      this.ghosts.push(new THREE.LineSegments(line, new THREE.LineBasicMaterial({ color: "#ffdf5e", depthTest: false })));
    }
    const scoring = new Set(ghost?.scores?.flatMap(({ road, crossed }) => (crossed ? [road, crossed] : [road])));
    this.ghosts.push(...[...scoring].map((id) => highlightOf(this.ghosts.find(({ userData }) => userData.id === id) ?? this.meshOf(id))));
    for (const mesh of this.ghosts) this.stage.table.add(mesh);
    const glowing = (ids, kind) => (ids ?? []).map((id) => [id, GLOW[kind]]);
    this.lit = new Map([...glowing(chosen, "chosen"), ...glowing(ghost?.targets, "note"), ...glowing(ghost?.strikes, "strike")]);
    if (this.cast) this.seek(this.time);
  }

  // The pointer's ray, and the piece that it meets, in the board's axes.
  aimOf(pointer) {
    const { table } = this.stage;
    table.updateMatrixWorld();
    const caster = this.stage.ray(pointer);
    const [hit] = caster.intersectObjects(this.cast.present(), false);
    const { origin, direction } = caster.ray.clone().applyMatrix4(table.matrixWorld.clone().invert());
    const over = hit && { over: hit.object.userData.id, point: table.worldToLocal(hit.point).toArray() };
    return { ray: { start: origin.toArray(), way: direction.toArray() }, ...over };
  }

  // Where a point of the board's axes is drawn, in pixels from the window's corner.
  onScreen(point) {
    const { x, y } = this.stage.pixelOf(this.stage.table.localToWorld(new THREE.Vector3(...point)));
    const { left, top } = this.stage.element.getBoundingClientRect();
    return [left + x, top + y];
  }
}
