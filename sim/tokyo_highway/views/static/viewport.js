// The 3D view: the board, the pieces, lights, a camera, a compass, and labels that follow points. It does no animation.

const VIEWS = { angle: [0.5, -1, 0.62], top: [0, -0.001, 1], side: [0, -1, 0], end: [1, 0, 0] };
const GRAZING = 0.04; // radians above the table's plane, below which the camera does not go
const ROOM_GAIN = 1.3; // how much larger the subject must become for the camera to move in
const VIEW_MARGIN = 1.1; // the uncovered part of a named view is this much wider than its subject

// Frees what a mesh holds on the graphics card. Pieces share their geometry, which stays. Materials are left to the
// collector: freeing the last of a kind would make the renderer compile its program again.
function discard(mesh) {
  mesh.removeFromParent();
  const shared = new Set([...geometries.values()].flat());
  mesh.traverse(({ geometry }) => shared.has(geometry) || geometry?.dispose());
}

class Stage {
  constructor(element, board, meshes) {
    this.element = element;
    this.renderer = new THREE.WebGLRenderer({ antialias: true });
    this.renderer.shadowMap.enabled = true;
    element.prepend(this.renderer.domElement);

    this.scene = new THREE.Scene();
    this.scene.background = new THREE.Color("#e4e1da");
    this.table = new THREE.Group(); // the board's axes, which tilt and shake
    this.tiltInView = new THREE.Quaternion(); // the table's, when a named view was last fitted
    this.setProps(board, meshes);
    const sky = new THREE.HemisphereLight("#ffffff", "#a09684", 1.7);
    sky.position.set(0, 0, 1);
    this.sun = new THREE.DirectionalLight("#fff6e8", 1.9);
    this.sun.castShadow = true;
    Object.assign(this.sun.shadow, { bias: -0.0004, normalBias: 0.4, radius: 3 });
    this.sun.shadow.mapSize.set(2048, 2048);
    this.scene.add(this.table, sky, this.sun, this.sun.target);

    this.camera = new THREE.PerspectiveCamera(28, 1, 10, 30000);
    this.camera.up.set(0, 0, 1);
    this.controls = new THREE.OrbitControls(this.camera, this.renderer.domElement);
    Object.assign(this.controls, { maxPolarAngle: Math.PI / 2, minDistance: 30, maxDistance: 16000, zoomToCursor: true });
    this.controls.addEventListener("start", () => (this.steered = true));
    this.controls.addEventListener("end", () => (this.steered = false));
    this.controls.addEventListener("change", () => {
      if (this.steered) this.viewName = null; // a named view fits itself to the window, and the user's own does not
      this.redraw();
    });
    this.pieces = [];
    this.flags = [];
    this.subject = [];
    this.followed = [];
    this.fits = 0; // how often a named view has been fitted
    this.views = VIEWS;
    this.compass = new Compass(element);
    this.viewKeys = Object.fromEntries(Object.keys(VIEWS).map((name, n) => [n + 1, () => this.view(name)]));
    this.viewButtons = element.querySelectorAll("[data-view]");
    for (const button of this.viewButtons) button.onclick = () => this.view(button.dataset.view);
    new ResizeObserver(() => this.resize()).observe(element);
  }

  setProps(board, meshes) {
    for (const part of this.board ?? []) {
      discard(part);
      part.material.map?.dispose();
    }
    for (const pair of geometries.values()) for (const geometry of pair) geometry.dispose();
    geometries.clear();
    this.meshes = meshes;
    this.board = boardMeshes(board);
    this.table.add(...this.board);
  }

  // Takes every piece and label away.
  clear() {
    for (const mesh of this.pieces.splice(0)) discard(mesh);
    for (const { label } of this.flags.splice(0)) label.remove();
  }

  add(piece) {
    const mesh = pieceMesh(piece, this.meshes);
    mesh.userData = piece;
    this.table.add(mesh);
    this.pieces.push(mesh);
    return mesh;
  }

  addJoint(joint, meshOf = jointMesh) {
    const mesh = Object.assign(meshOf(joint), { userData: joint });
    this.table.add(mesh);
    this.pieces.push(mesh);
    return mesh;
  }

  addFlag(mesh, text, kind) {
    const label = Object.assign(document.createElement("div"), { className: `flag ${kind}`, textContent: text, hidden: true });
    this.element.append(label);
    this.flags.push({ mesh, label });
    return label;
  }

  // Shows the pieces of a best move in place of the last ones, with a label on the road. Gives their meshes.
  showBestMove(pieces = [], text = "") {
    const old = new Set(this.bestMove);
    for (const mesh of old) discard(mesh);
    for (const { mesh, label } of this.flags) if (old.has(mesh)) label.remove();
    this.flags = this.flags.filter(({ mesh }) => !old.has(mesh));
    this.bestMove = pieces.map((piece) => Object.assign(ghostMesh(piece, this.meshes, BEST_GLOW), { userData: { ...piece, states: [[-Infinity, "not played"]] } }));
    this.pieces = [...this.pieces.filter((mesh) => !old.has(mesh)), ...this.bestMove];
    for (const mesh of this.bestMove) this.table.add(mesh);
    const labelled = this.bestMove.findLast(({ userData }) => userData.kind === "road") ?? this.bestMove.at(-1);
    if (labelled) this.addFlag(labelled, text, "best").hidden = false;
    this.redraw();
    return this.bestMove;
  }

  // `points` must be visible in every named view, and have shadows. The camera does not move.
  setSubject(points) {
    this.subject = points;
    const { center, radius } = new THREE.Box3().setFromPoints(points).getBoundingSphere(new THREE.Sphere());
    const reach = radius + 150;
    this.sun.target.position.copy(center);
    this.sun.position.set(-0.45, -0.6, 1).setLength(2 * reach).add(center);
    Object.assign(this.sun.shadow.camera, { left: -reach, right: reach, top: reach, bottom: -reach, near: reach / 2, far: 4 * reach });
    this.sun.shadow.camera.updateProjectionMatrix();
  }

  // Shows a new subject in the 3D view.
  frame(points) {
    this.setSubject(points);
    this.viewName = "angle";
    this.resize();
  }

  // Keeps these points in a named view too, in place of those that were last given. They are for pieces on the move.
  follow(points) {
    this.followed = points;
    if (this.viewName) this.view(this.viewName);
  }

  // The least angle above the horizontal from which a camera in this direction sees the table's upper side.
  leastElevation({ x, y }) {
    const normal = new THREE.Vector3(0, 0, 1).applyQuaternion(this.table.quaternion);
    const rise = Math.atan2(-(normal.x * x + normal.y * y) / (Math.hypot(x, y) || 1), normal.z);
    return Math.min(Math.max(0, rise) + GRAZING, 1.5);
  }

  get whole() {
    return { x: 0, y: 0, width: this.element.clientWidth, height: this.element.clientHeight };
  }

  // What lies over the view. An element with `data-reserved` keeps its room for texts that come and go.
  covers() {
    return boxesIn(this.element, `${CONTROLS}, [data-reserved]`);
  }

  // Whether all these points of the board's axes are drawn inside the view, with nothing over them.
  shows(points) {
    const [whole, covers] = [this.whole, this.covers()];
    this.camera.updateMatrixWorld();
    const pixels = points.map((point) => this.pixelOf(point.clone().applyQuaternion(this.table.quaternion)));
    return pixels.every((pixel) => !pixel.behind && isInBox(pixel, whole) && !covers.some((box) => isInBox(pixel, box)));
  }

  // Whether so much has been uncovered since the last fit that the subject could be drawn far larger.
  hasGainedRoom() {
    const { room, picture } = this;
    return Boolean(room) && scaleIn(uncoveredBox(this.whole, this.covers(), picture), picture) > ROOM_GAIN * scaleIn(room, picture);
  }

  // Moves the camera to a named view, in which the subject fills the part that is uncovered.
  view(name) {
    const { camera, controls } = this;
    if (!this.element.clientHeight) return;
    this.tiltInView = this.table.quaternion.clone();
    const points = [...this.subject, ...this.followed].map((point) => point.clone().applyQuaternion(this.tiltInView));
    const centre = new THREE.Box3().setFromPoints(points).getCenter(new THREE.Vector3());
    const back = new THREE.Vector3(...this.views[name]);
    back.setZ(Math.max(back.z, Math.hypot(back.x, back.y) * Math.tan(this.leastElevation(back)))).normalize();
    const right = new THREE.Vector3().crossVectors(camera.up, back).normalize();
    const up = new THREE.Vector3().crossVectors(back, right);
    camera.fov = name === "angle" ? 28 : 14; // a long lens keeps plans and elevations nearly true
    camera.updateProjectionMatrix();

    // The room is chosen for the subject alone, so that it does not change while pieces move or the table tilts.
    const reach = (some, axis) => some.reduce((most, point) => Math.max(most, point.dot(axis)), -Infinity);
    const { whole } = this;
    this.picture = [right, up].map((axis) => reach(this.subject, axis) + reach(this.subject, axis.clone().negate()));
    const room = (this.room = uncoveredBox(whole, this.covers(), this.picture));

    // Along each of the screen's axes: the distance at which the points just fit the room, and the shift that centres them in it.
    // A slope is the tangent of an angle from the camera's axis.
    const slopePerPixel = (2 * Math.tan((camera.fov * Math.PI) / 360)) / whole.height;
    const offsets = points.map((point) => point.sub(centre));
    const fits = [
      [right, room.x + (room.width - whole.width) / 2, room.width],
      [up, (whole.height - room.height) / 2 - room.y, room.height],
    ].map(([axis, middle, size]) => {
      const [slope, spread] = [middle * slopePerPixel, (size * slopePerPixel) / 2 / VIEW_MARGIN];
      const [a, b] = [1, -1].map((sign) => reach(offsets, axis.clone().multiplyScalar(sign).addScaledVector(back, spread + sign * slope)));
      return { axis, slope, distance: (a + b) / 2 / spread, shift: (a - b) / 2 };
    });
    const distance = Math.max(...fits.map((fit) => fit.distance));
    controls.target.copy(centre);
    for (const { axis, slope, shift } of fits) controls.target.addScaledVector(axis, shift - slope * distance);
    camera.position.copy(controls.target).addScaledVector(back, distance);
    if (name === "angle") controls.target.addScaledVector(back, (centre.z - controls.target.z) / back.z); // orbit round the pieces' height
    controls.maxPolarAngle = Math.PI / 2;
    controls.update();
    this.viewName = name;
    this.fits++;
    this.redraw();
  }

  // A named view follows the table as it tilts. The user's own is only lifted clear of it.
  stayAboveTable() {
    const { camera, controls } = this;
    if (this.viewName) return this.table.quaternion.equals(this.tiltInView) || this.view(this.viewName);
    controls.maxPolarAngle = Math.PI / 2 - this.leastElevation(camera.position.clone().sub(controls.target));
    controls.update();
  }

  resize() {
    const { clientWidth: width, clientHeight: height } = this.element;
    if (!width || !height) return;
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(width, height, false);
    this.camera.aspect = width / height;
    this.camera.updateProjectionMatrix();
    if (this.viewName) this.view(this.viewName);
    this.redraw();
  }

  redraw() {
    this.due ??= requestAnimationFrame(() => {
      this.stayAboveTable();
      this.due = null;
      this.camera.near = this.camera.position.distanceTo(this.controls.target) / 20;
      this.camera.updateProjectionMatrix();
      this.renderer.render(this.scene, this.camera);
      this.showOverlays();
    });
  }

  // Where a piece is drawn, in pixels from the view's corner.
  onScreen(mesh) {
    return this.pixelOf(mesh.getWorldPosition(new THREE.Vector3()));
  }

  pixelOf(worldPoint) {
    const { x, y, z } = worldPoint.project(this.camera);
    return { x: ((x + 1) / 2) * this.element.clientWidth, y: ((1 - y) / 2) * this.element.clientHeight, behind: z > 1 };
  }

  showOverlays() {
    for (const button of this.viewButtons) button.ariaPressed = button.dataset.view === this.viewName;
    const toBoard = this.table.quaternion.clone().invert();
    const [right, back] = [[1, 0, 0], [0, 0, 1]].map((axis) => new THREE.Vector3(...axis).applyQuaternion(this.camera.quaternion));
    this.compass.update(...[right, back, new THREE.Vector3(0, 0, -1)].map((direction) => direction.applyQuaternion(toBoard)));
    const flags = this.flags.filter(({ label }) => !label.hidden).map(({ mesh, label }) => ({ label, ...this.onScreen(mesh) }));
    if (flags.length) placeFlags(this.element, flags, this.pieces.filter((mesh) => mesh.visible).map((mesh) => this.onScreen(mesh)));
  }

  // The ray from the camera through the pointer.
  ray({ offsetX, offsetY }) {
    const ray = new THREE.Raycaster();
    const { clientWidth, clientHeight } = this.element;
    ray.setFromCamera(new THREE.Vector2((2 * offsetX) / clientWidth - 1, 1 - (2 * offsetY) / clientHeight), this.camera);
    return ray;
  }

  // The piece under a pointer event, if any.
  pick(pointer) {
    const hits = this.ray(pointer).intersectObjects(this.pieces.filter((mesh) => mesh.visible), false).map((hit) => hit.object);
    return (hits.find((mesh) => mesh.renderOrder) ?? hits[0])?.userData; // joints are drawn over pieces
  }
}
