// What the board and the pieces look like. Lengths are millimetres, and z is up.

// drawing.py has the same colours for the still pictures.
const PAINT = { red: "#c8322b", blue: "#2360b8", green: "#1d8048", white: "#f7f7f4", none: "#e0a81c" };
const ROAD_STAIN = { red: "#eda493", blue: "#9dbbe8", green: "#9fd0a2", white: "#ffffff" };
const WOOD = { pillar: "#d9b27c", road: "#e9cfa0", block: "#c4935a" };
const BOXED_PAINT = { grey: "#92979e", yellow: "#f2c318", building: "#5f6b7a" }; // by the name of the size
const BEST_GLOW = "#00bcd4"; // the ghost of a best move, in a colour that no player has
const GOLD = "#ffc400"; // both roads of a score
const DARK_MARK = "#3a3f46"; // white's marks
const SIGNS = { red: "●", blue: "≡", green: "▲", white: "◇" }; // each player's mark, as a letter
const GRID = 50; // between the lines on a bare table
const TABLE_RADIUS = 15000;

function canvasTexture(width, height, draw) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  draw(canvas.getContext("2d"));
  const texture = new THREE.CanvasTexture(canvas);
  texture.colorSpace = THREE.SRGBColorSpace;
  texture.wrapS = texture.wrapT = THREE.RepeatWrapping;
  texture.anisotropy = 4;
  return texture;
}

const GRAIN = canvasTexture(256, 128, (pen) => {
  pen.fillStyle = "#fff";
  pen.fillRect(0, 0, 256, 128);
  for (let n = 0; n < 46; n++) {
    pen.strokeStyle = `rgba(120, 70, 20, ${0.05 + 0.12 * Math.abs(Math.sin(n * 12.9))})`;
    pen.beginPath();
    for (let x = 0; x <= 256; x += 8) pen.lineTo(x, ((n * 37.7) % 128) + 2 * Math.sin((x * Math.PI) / 128 + n));
    pen.stroke();
  }
});

// Red has dots, blue stripes, green triangles and white diamonds, so that they differ without colour.
const MARK_CORNERS = { red: 24, green: 3, white: 4 };
const PATTERNS = Object.fromEntries(
  Object.entries(PAINT).map(([colour, paint]) => [
    colour,
    canvasTexture(128, 64, (pen) => {
      pen.fillStyle = paint;
      pen.fillRect(0, 0, 128, 64);
      pen.fillStyle = colour === "white" ? DARK_MARK : "#fff";
      if (colour === "blue") for (const y of [14, 40]) pen.fillRect(0, y, 128, 10);
      const corners = MARK_CORNERS[colour] ?? 0;
      for (const [x, radius] of [[42, 16], [106, 10]]) {
        const reach = corners > 4 ? radius : 1.35 * radius;
        pen.beginPath();
        for (let n = 0; n < corners; n++) pen.lineTo(x + reach * Math.cos((2 * Math.PI * n) / corners), 32 + reach * Math.sin((2 * Math.PI * n) / corners));
        pen.fill();
      }
    }),
  ]),
);

// Moves the corners of a perfect piece to where they lie on the imperfect one, as with_flaws in geometry/meshes.py does.
function addFlaws(geometry, { size: [length, , height], flaws }) {
  if (!flaws) return geometry;
  const { position } = geometry.attributes;
  const radians = (degrees) => (degrees * Math.PI) / 180;
  for (let n = 0; n < position.count; n++) {
    const [x, y, z] = [position.getX(n), position.getY(n), position.getZ(n)];
    const cutAway = ([askew, toward]) => Math.tan(radians(askew)) * (x * Math.cos(radians(toward)) + y * Math.sin(radians(toward)));
    const ends = (0.5 - z / height) * cutAway(flaws.foot) - (0.5 + z / height) * cutAway(flaws.top);
    const warp = flaws.bow * (1 / 3 - ((2 * x) / length) ** 2) + y * Math.tan((radians(flaws.twist) * x) / length);
    position.setZ(n, z + ends + warp);
  }
  return geometry;
}

// A road with round ends comes 3 long and 1 wide. Only its straight part is stretched, so that the ends stay round.
function resize(geometry, { size, roundEnds }) {
  if (!roundEnds) return geometry.scale(...size);
  const [length, width, height] = size;
  const { position } = geometry.attributes;
  for (let n = 0; n < position.count; n++) {
    const x = position.getX(n);
    const straight = Math.min(Math.max(x, -1), 1);
    position.setX(n, (straight * (length - width)) / 2 + (x - straight) * width);
  }
  return geometry.scale(1, width, height);
}

function geometryOf({ vertices, faces }, piece = { size: [1, 1, 1] }) {
  const geometry = new THREE.BufferGeometry();
  geometry.setAttribute("position", new THREE.Float32BufferAttribute(vertices, 3));
  geometry.setIndex(faces);
  return THREE.toCreasedNormals(addFlaws(resize(geometry, piece), piece), 0.5);
}

// The grain runs along a road and up a pillar. A car's pattern covers it once.
function addTextureCoordinates(geometry, kind, [length, width, height]) {
  const { position, normal } = geometry.attributes;
  const uv = [];
  for (let n = 0; n < position.count; n++) {
    const [x, y, z] = [position.getX(n), position.getY(n), position.getZ(n)];
    const side = Math.abs(normal.getY(n)) > 0.7;
    if (kind === "car") uv.push(x / length + 0.5, (side ? z / height : y / width) + 0.5);
    else if (kind === "pillar") uv.push(z / 120, (x + y / 2) / 30);
    else uv.push(x / 120, (y + z) / 30);
  }
  geometry.setAttribute("uv", new THREE.Float32BufferAttribute(uv, 2));
}

const geometries = new Map();

function surfaceOf({ kind, colour, sizeName }) {
  if (kind === "car") return { map: PATTERNS[colour ?? "none"], roughness: 0.45 };
  if (BOXED_PAINT[sizeName]) return { color: BOXED_PAINT[sizeName], roughness: 0.6 };
  return { map: GRAIN, color: (kind === "road" && ROAD_STAIN[colour]) || WOOD[kind], roughness: 0.8 };
}

function pieceMesh(piece, meshes) {
  const { kind, size, colour } = piece;
  const key = `${piece.mesh ?? kind} ${size} ${piece.roundEnds} ${JSON.stringify(piece.flaws)}`;
  if (!geometries.has(key)) {
    const geometry = geometryOf(meshes[piece.mesh ?? (piece.roundEnds ? "roundRoad" : kind)], piece);
    addTextureCoordinates(geometry, kind, size);
    geometries.set(key, [geometry, new THREE.EdgesGeometry(geometry, 35)]);
  }
  const [geometry, edges] = geometries.get(key);
  const offset = { polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 1 };
  const mesh = new THREE.Mesh(geometry, new THREE.MeshStandardMaterial({ ...surfaceOf(piece), ...offset, transparent: true }));
  mesh.castShadow = mesh.receiveShadow = true;
  const outline = BOXED_PAINT[piece.sizeName] ? { color: "#1c1f23", opacity: 0.65 } : { color: "#4a3416", opacity: 0.35 }; // a stack shows each disc
  mesh.add(new THREE.LineSegments(edges, new THREE.LineBasicMaterial({ ...outline, transparent: true })));
  if (kind === "road" && colour) mesh.add(...ownerMarks(piece, mesh));
  if (piece.pads) mesh.add(...padMeshes(piece, geometry));
  return mesh;
}

// A translucent piece that glows, for a move that has not been played.
function ghostMesh(piece, meshes, glow) {
  const mesh = pieceMesh(piece, meshes);
  mesh.position.fromArray(piece.position);
  mesh.quaternion.fromArray(piece.xyzw);
  mesh.material.opacity = 0.65;
  mesh.material.color.multiplyScalar(0.4);
  mesh.material.emissive.set(glow);
  return mesh;
}

// Red and large at the first margin of `range`, and green and small from the second.
function jointMesh({ at, margin, range: [least, most] = [0, 20] }) {
  const safe = margin === null || most <= least ? 1 : Math.min((margin - least) / (most - least), 1);
  const colour = margin === null ? "#8a8f96" : `hsl(${Math.round(120 * safe)}, 85%, 45%)`;
  const material = new THREE.MeshBasicMaterial({ color: colour, transparent: true, opacity: 0.9, depthTest: false });
  const mesh = new THREE.Mesh(new THREE.SphereGeometry(5.5 - 3.5 * safe), material);
  mesh.position.fromArray(at);
  mesh.renderOrder = 1;
  return mesh;
}

// An arrow from `tail` to the point `at` which a force acts. It is drawn over the pieces.
function forceMesh({ at, tail }) {
  const way = new THREE.Vector3(...tail).sub(new THREE.Vector3(...at));
  const long = way.length();
  const head = Math.min(long, Math.max(5, long / 6));
  const rings = [[0, 0], [head * 0.4, head], [head * 0.12, head], [head * 0.12, long], [0, long]]; // radius and height
  const sides = 8;
  const corner = (ring, side) => ring * sides + (side % sides);
  const around = [...Array(sides).keys()];
  const vertices = rings.flatMap(([radius, z]) => around.flatMap((n) => [radius * Math.cos((2 * Math.PI * n) / sides), radius * Math.sin((2 * Math.PI * n) / sides), z]));
  const faces = [0, 1, 2, 3].flatMap((r) => around.flatMap((n) => [corner(r, n), corner(r + 1, n + 1), corner(r + 1, n), corner(r, n), corner(r, n + 1), corner(r + 1, n + 1)]));
  const mesh = new THREE.Mesh(geometryOf({ vertices, faces }), new THREE.MeshBasicMaterial({ color: "#0b3d91", transparent: true, depthTest: false }));
  mesh.position.fromArray(at);
  mesh.quaternion.setFromUnitVectors(new THREE.Vector3(0, 0, 1), way.normalize());
  return Object.assign(mesh, { renderOrder: 0.5 });
}

// Each pad is the lower part of the road's own end, in dark rubber.
function padMeshes({ pads, size: [length, , height] }, road) {
  return [-1, 1].map((end) => {
    const geometry = road.clone();
    const { position } = geometry.attributes;
    for (let n = 0; n < position.count; n++) {
      position.setX(n, end * Math.max(end * position.getX(n), length / 2 - pads));
      position.setZ(n, Math.min(position.getZ(n), -0.1 * height));
    }
    return new THREE.Mesh(geometry.scale(1.001, 1.01, 1.01), new THREE.MeshStandardMaterial({ color: "#26292d", roughness: 1 }));
  });
}

function ownerMarks(road, mesh) {
  const { colour, size: [length, width, height] } = road;
  const corners = MARK_CORNERS[colour];
  const shape = corners ? new THREE.CircleGeometry(width * (corners > 4 ? 0.26 : 0.36), corners) : new THREE.PlaneGeometry(width * 0.15, width * 0.8);
  const spots = corners ? [0.6] : [0.5, 0.8];
  return spots.flatMap((inset) =>
    [-1, 1].map((end) => {
      const x = end * (length / 2 - inset * width);
      const [deck] = road.mesh ? new THREE.Raycaster(new THREE.Vector3(x, 0, height), new THREE.Vector3(0, 0, -1)).intersectObject(mesh, false) : [];
      const mark = shape.clone().translate(x, 0, (deck?.point.z ?? height / 2) + (road.flaws ? 0.1 : 0.03));
      return new THREE.Mesh(addFlaws(mark, road), new THREE.MeshStandardMaterial({ color: colour === "white" ? DARK_MARK : PAINT[colour] }));
    }),
  );
}

// Writes each hole's name below it, as large as the grid allows. A board with very many holes has them painted too.
function paintHoles(pen, pixels, { size: [length, width], holes, hole, spacing: [along, across], painted }) {
  const letters = Math.min(9, along / 2.4, 0.6 * ((across ?? Infinity) - hole));
  Object.assign(pen, { font: `600 ${letters * pixels}px sans-serif`, textAlign: "center", textBaseline: "middle" });
  for (const [name, [x, y]] of Object.entries(holes)) {
    const [u, v] = [(length / 2 + x) * pixels, (width / 2 - y) * pixels];
    pen.fillStyle = "#eef2f5";
    if (letters * pixels > 6) pen.fillText(name, u, v + (hole / 2 + (letters < 9 ? 0.7 : 1) * letters) * pixels);
    if (!painted) continue;
    pen.fillStyle = "#20262b";
    pen.beginPath();
    pen.arc(u, v, (hole / 2) * pixels, 0, 7);
    pen.fill();
  }
}

// The board's outline and the rims of its holes. A sliver of a triangle between two holes would count as an edge too.
function boardEdges(geometry, { size, hole }) {
  const { position } = new THREE.EdgesGeometry(geometry, 35).attributes;
  const ends = Array.from({ length: position.count }, (_, n) => new THREE.Vector3().fromBufferAttribute(position, n));
  const onSide = (a, b) => ["x", "y"].some((axis, n) => Math.abs(Math.abs(a[axis] + b[axis]) - size[n]) < 0.1);
  const isReal = (a, b) => onSide(a, b) || Math.hypot(a.x - b.x, a.y - b.y) < hole / 2;
  return new THREE.BufferGeometry().setFromPoints(ends.filter((end, n) => isReal(end, ends[n ^ 1])));
}

// A bare table has a grid, which gives the eye a scale and a ground.
function bareTable() {
  const map = canvasTexture(128, 128, (pen) => {
    pen.fillStyle = "#c2b8a5";
    pen.fillRect(0, 0, 128, 128);
    pen.fillStyle = "#d1c8b6";
    pen.fillRect(1, 1, 126, 126);
  });
  map.repeat.setScalar((2 * TABLE_RADIUS) / GRID);
  const material = new THREE.MeshStandardMaterial({ map, roughness: 1, polygonOffset: true, polygonOffsetFactor: 2, polygonOffsetUnits: 2 });
  return Object.assign(new THREE.Mesh(new THREE.CircleGeometry(TABLE_RADIUS, 48), material), { receiveShadow: true });
}

function boardMeshes(described) {
  if (described.bare) return [bareTable()];
  const { mesh, size: [length, width, thickness] } = described;
  const offset = { polygonOffset: true, polygonOffsetFactor: 2, polygonOffsetUnits: 2 };
  const geometry = geometryOf(mesh);
  const board = new THREE.Mesh(geometry, new THREE.MeshStandardMaterial({ color: "#66737f", roughness: 0.9, ...offset }));
  board.add(new THREE.LineSegments(boardEdges(geometry, described), new THREE.LineBasicMaterial({ color: "#2c343b" })));
  const pixels = 2048 / Math.max(length, width);
  const lettering = canvasTexture(Math.ceil(length * pixels), Math.ceil(width * pixels), (pen) => paintHoles(pen, pixels, described));
  const names = new THREE.Mesh(
    new THREE.PlaneGeometry(length, width),
    new THREE.MeshBasicMaterial({ map: lettering, transparent: true, opacity: 0.85, depthWrite: false }),
  );
  names.position.z = 0.03;
  names.renderOrder = -1;
  const table = new THREE.Mesh(new THREE.CircleGeometry(TABLE_RADIUS, 48), new THREE.MeshStandardMaterial({ color: "#dcd7cc", roughness: 1, ...offset }));
  table.position.z = -thickness;
  board.receiveShadow = board.castShadow = table.receiveShadow = true;
  return [table, board, names];
}
