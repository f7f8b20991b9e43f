// The graph of a review, on the timeline's scale: the chances as stacked bands, and a strip each for the margin and the slack.

const MEASURES = { margin: "Margin", slack: "Slack" };
const LOSS_SIGNS = { mistake: "??", "likely mistake": "?", costly: "?!" };
const TRIANGLE = "M-5.5 -5H5.5L0 5z";
const NAMED_BAND = 11; // pixels; a thinner band has no room for its player's sign

function shape(parent, tag, attributes, text = "") {
  const made = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return Object.assign(made, { textContent: text });
}

// Each player's chance, and that of a draw between them, from the bottom of the graph to its top.
function sharesOf(players, chances) {
  const shares = players.map((player) => [player, chances[player]]);
  const draw = Math.max(0, shares.reduce((rest, [, share]) => rest - share, 1));
  return shares.toSpliced(Math.ceil(players.length / 2), 0, ["draw", draw]);
}

class ReviewGraph {
  // `go` is called with the turn that is clicked.
  constructor(box, review, duration, go) {
    Object.assign(this, { box, review, duration });
    this.panels = Object.fromEntries(["chances", ...Object.keys(MEASURES)].map((name) => [name, shape(box, "svg", { class: name })]));
    this.cursor = element(box, "i", "cursor");
    Object.assign(box, { role: "img", ariaLabel: "A graph of each player's chances, the margin and the slack. The up and down keys go through its turns." });
    const turnAt = ({ clientX, target }) => {
      const time = ((clientX - box.getBoundingClientRect().x) / box.clientWidth) * duration;
      const marked = target.closest("[data-turn]")?.dataset.turn; // a mark can be wider than its turn
      return review.turns.find(({ turn, ends }) => (marked ? turn === +marked : time <= ends)) ?? review.turns.at(-1);
    };
    if (review.turns.length) box.onclick = (event) => go(turnAt(event));
    new ResizeObserver(() => this.draw()).observe(box);
  }

  x(time) {
    return (this.box.clientWidth * time) / this.duration;
  }

  moveCursor(time) {
    this.cursor.style.left = `${(100 * time) / this.duration}%`;
  }

  draw() {
    for (const panel of Object.values(this.panels)) panel.replaceChildren();
    this.drawChances(this.panels.chances);
    for (const name in MEASURES) this.drawMeasure(this.panels[name], name);
  }

  drawChances(panel) {
    const { players, start, turns } = this.review;
    const height = panel.clientHeight;
    const moments = [{ ends: 0, chances: start }, { ends: turns[0]?.begins ?? this.duration, chances: start }, ...turns];
    const edge = (bands) =>
      moments.map(({ ends, chances }) => {
        const below = sharesOf(players, chances).slice(0, bands).reduce((sum, [, share]) => sum + share, 0);
        return [this.x(ends), height * (1 - below)];
      });
    sharesOf(players, start).forEach(([name], n) => shape(panel, "polygon", { class: `band ${name}`, points: [...edge(n), ...edge(n + 1).reverse()].join(" ") }));
    shape(panel, "path", { class: "guide", d: `M0 ${height / 2}H${this.box.clientWidth}${turns.map(({ ends }) => `M${this.x(ends)} 0V${height}`).join("")}` });
    sharesOf(players, start).forEach(([name, share], n) => {
      if (share * height >= NAMED_BAND) shape(panel, "text", { x: 3, y: edge(n)[0][1] - (share * height) / 2 }, SIGNS[name] ?? name);
    });
    for (const turn of turns.filter(({ marks }) => marks.includes("fall"))) shape(this.addMark(panel, turn, "fall", 3), "path", { d: TRIANGLE });
    for (const turn of turns.filter(({ marks }) => marks[0] in LOSS_SIGNS)) {
      const mark = this.addMark(panel, turn, turn.marks[0], Math.max(height / 2, 19));
      shape(mark, "circle", { r: 9 });
      shape(mark, "text", {}, LOSS_SIGNS[turn.marks[0]]);
    }
  }

  // A bar for each turn's own pieces, and a line for all that stands.
  // The scale is that of the square root, so that the small values, which matter most, have room.
  drawMeasure(panel, name) {
    const { turns, near } = this.review;
    const most = Math.max(4 * near[name], ...turns.map((turn) => (turn[name].own ?? turn[name].all)?.value ?? 0));
    const height = panel.clientHeight;
    const y = (value) => height * (1 - Math.sqrt(Math.max(0, value) / most));
    const isNear = (measure) => measure && measure.value < near[name];
    for (const { begins, ends, [name]: { own, all } } of turns) {
      if (own) shape(panel, "rect", { class: isNear(own) ? "bar near" : "bar", x: this.x(begins), width: this.x(ends - begins), y: y(own.value), height: height - y(own.value) });
      if (all) shape(panel, "path", { class: "all", d: `M${this.x(begins)} ${y(all.value)}H${this.x(ends)}` });
    }
    shape(panel, "path", { class: "limit", d: `M0 ${y(near[name])}H${this.box.clientWidth}` });
    shape(panel, "text", { class: "name", x: 3, y: "50%" }, MEASURES[name]);
    for (const turn of turns.filter((turn) => isNear(turn[name].all))) shape(this.addMark(panel, turn, "near fall"), "path", { d: TRIANGLE });
  }

  addMark(panel, { turn, player, begins, ends }, words, y = panel.clientHeight / 2) {
    const time = (begins + ends) / 2;
    const attributes = { class: `mark ${words.replace(" ", "-")}`, "data-turn": turn, transform: `translate(${this.x(time)} ${y})` };
    const mark = shape(panel, "g", attributes);
    shape(mark, "title", {}, `Turn ${turn}, ${player}: ${words}`);
    return mark;
  }
}
