// Marking a photo: the tools, the panel, Undo, and the requests. `marks` has the keys of a file of marks.

const PLAYERS = ["red", "blue", "green", "white"];
const ADVICE = {
  sheet: "Tap the paper's four corners, one after another round it, beginning along a long side. Drag any mark to mend it.",
  pillars: "Tap the middle of each pillar's top. Say which are first discs or have a yellow top, and count the discs if you can. The lowest blue ring should lie on the table.",
  roads: "Tap two pillars to join them, and tap on for the next road. For an entrance or an exit, tap its pillar and then its low end. Tap a pillar again to stop.",
  cars: "Tap a road once for each car that stands on it. An entrance needs none.",
};
const upTo = (last, first = 1) => Array.from({ length: last - first + 1 }, (_, n) => first + n);

function say(text, working = false) {
  Object.assign(byId("notice"), { textContent: text ?? "", hidden: !text, className: working ? "working" : "" });
}

function distanceToLine(point, [a, b]) {
  const share = ((point[0] - a[0]) * (b[0] - a[0]) + (point[1] - a[1]) * (b[1] - a[1])) / (distance(a, b) ** 2 || 1);
  return distance(point, a.map((value, n) => value + Math.min(Math.max(share, 0), 1) * (b[n] - value)));
}

// Sets a key, or takes it out if the value is empty.
function put(table, key, value) {
  if (value) table[key] = value;
  else delete table[key];
}

class PhotoPage {
  constructor() {
    Object.assign(this, { view: new PhotoView(this), queue: Promise.resolve(), waiting: 0 });
    byId("file").onchange = async ({ target }) => {
      if (target.files[0]) await this.request("Opening the photo…", async () => this.open(await ask("photo/open", target.files[0])));
      target.value = "";
    };
    for (const button of byId("tools").children) button.onclick = () => this.pick(button.dataset.tool);
    byId("undo").onclick = () => this.returnTo(this.at - 1);
    byId("redo").onclick = () => this.returnTo(this.at + 1);
    byId("trace").onclick = () => this.request("Working out the game…", () => this.trace());
    byId("review").onclick = () => this.request("Reviewing each turn, which takes about a minute…", () => this.review());
    byId("download-record").onclick = () => download("game.toml", this.outcome.record);
    byId("download-marks").onclick = () => this.request("", async () => download("marks.toml", await (await fetch(`/page/photo/${this.name}.toml`)).text()));
    addEventListener("keydown", (event) => {
      if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z" || event.target.matches("input[size]")) return;
      event.preventDefault();
      byId(event.shiftKey ? "redo" : "undo").click();
    });
    this.wireFields();
    this.request("", async () => this.open(await ask("photo/latest")));
  }

  wireFields() {
    const choices = { discs: upTo(30), start: PLAYERS, cars: upTo(9), turn: upTo(60), first: PLAYERS };
    const blanks = { start: "nobody", cars: "0" };
    for (const [name, values] of Object.entries(choices)) {
      document.querySelector(`[name=${name}]`).append(new Option(blanks[name] ?? "not known", ""), ...values.map((value) => new Option(value)));
    }
    for (const panel of [byId("pillar"), byId("road")]) {
      panel.onchange = ({ target }) => {
        put(this.chosen, target.name, target.type === "checkbox" ? target.checked : Number(target.value) || target.value);
        this.changed();
      };
      panel.querySelector(".delete").onclick = () => this.remove(this.chosen);
    }
    byId("settings").onsubmit = (event) => event.preventDefault();
    byId("settings").onchange = () => {
      const { paper, focal, first, stacked } = byId("settings").elements;
      const sides = paper.value.split(/[,x×]/).map((side) => Number(side) || side.trim());
      this.marks.sheet.size = sides.length > 1 ? sides : paper.value;
      put(this.marks, "focal", Number(focal.value) || focal.value);
      put(this.marks.rules, "first", first.value);
      put(this.marks.rules, "road_ends", stacked.checked && "stacked");
      this.changed();
    };
  }

  // Requests go one after another, so that the marks that are saved last are the newest.
  request(words, work) {
    this.waiting += 1;
    this.queue = this.queue
      .then(async () => {
        if (words) say(words, true);
        await work();
        if (words && byId("notice").textContent === words) say("");
      })
      .catch((error) => say(error.message))
      .finally(() => (this.waiting -= 1));
    return this.queue;
  }

  open(found) {
    if (!found) return this.show();
    Object.assign(this, found, { past: [JSON.stringify(found.marks)], at: 0, sketch: null });
    this.view.open(`/page/photo/${found.name}.jpg`, found.marks.size);
    this.pick(found.marks.sheet.corners.length < 4 ? "sheet" : "pillars");
    return this.save();
  }

  pick(tool) {
    Object.assign(this, { tool, chosen: null });
    this.show();
  }

  tap(point) {
    const { marks, view } = this;
    const top = view.nearest(point, marks.pillar.map((pillar) => pillar.top), this.tool === "pillars" ? 9 : REACH);
    const pillar = marks.pillar.find((one) => one.top === top);
    if (this.tool === "sheet") this.addCorner(point);
    else if (this.tool === "pillars") this.chosen = pillar ?? this.addPillar(point);
    else if (this.tool === "roads" && (pillar || this.chosen?.top)) this.join(pillar, point);
    else {
      const away = (road) => distanceToLine(point, endsOf(marks, road));
      [this.chosen] = marks.road.filter((road) => away(road) < REACH * view.unit).sort((a, b) => away(a) - away(b));
      if (this.chosen && this.tool === "cars") put(this.chosen, "cars", ((this.chosen.cars ?? 0) + 1) % 10);
    }
    this.changed();
  }

  // A file has the corners anticlockwise, so those that were tapped the other way round are turned.
  addCorner(point) {
    const { corners } = this.marks.sheet;
    if (corners.length === 4 || corners.push(point) < 4) return;
    const [a, b, c, d] = corners;
    if ((b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0])) corners.splice(0, 4, b, a, d, c);
    this.tool = "pillars";
  }

  addPillar(top) {
    const names = upTo(259, 0).map((n) => String.fromCharCode(97 + (n % 26)).repeat(1 + Math.floor(n / 26)));
    const pillar = { id: names.find((id) => this.marks.pillar.every((other) => other.id !== id)), top };
    this.marks.pillar.push(pillar);
    return pillar;
  }

  // From the chosen pillar to another, or down to the table.
  join(pillar, point) {
    const from = this.chosen?.top && this.chosen;
    const isJoined = pillar && from && this.marks.road.some(({ on, down }) => !down && on.includes(from.id) && on.includes(pillar.id));
    if (from && from !== pillar && !isJoined) this.marks.road.push(pillar ? { on: [from.id, pillar.id] } : { on: from.id, down: point });
    this.chosen = from === pillar ? null : pillar;
  }

  remove(mark) {
    const { marks } = this;
    marks.pillar = marks.pillar.filter((pillar) => pillar !== mark);
    marks.road = marks.road.filter((road) => road !== mark && ![road.on].flat().includes(mark.id));
    this.chosen = null;
    this.changed();
  }

  changed() {
    const text = JSON.stringify(this.marks);
    if (text !== this.past[this.at]) {
      this.past.splice(++this.at, Infinity, text);
      this.save();
    }
    this.show();
  }

  returnTo(at) {
    Object.assign(this, { at, marks: JSON.parse(this.past[at]), chosen: null });
    if (this.marks.sheet.corners.length < 4) this.tool = "sheet";
    this.save();
    this.show();
  }

  // The server saves the marks, and answers with the model. Of several changes that wait, only the last is sent.
  save() {
    const { name, marks } = this;
    const turn = (this.saves = (this.saves ?? 0) + 1);
    this.outcome = null;
    this.request("", async () => {
      if (turn !== this.saves && name === this.name) return;
      const sketch = await ask("photo/sketch", { name, marks });
      if (turn !== this.saves) return;
      this.sketch = sketch;
      say(marks.sheet.corners.length === 4 && sketch.problem);
      this.view.draw();
    });
  }

  async trace() {
    const { name, marks, saves } = this;
    const outcome = await ask("photo/trace", { name, marks });
    if (saves !== this.saves) return;
    Object.assign(this, { outcome, sketch: outcome.sketch });
    this.show();
  }

  async review() {
    await this.trace();
    const { name, marks, saves } = this;
    const { address } = await ask("photo/review", { name, marks });
    if (saves === this.saves) location.assign(address);
  }

  show() {
    const { marks, chosen, outcome } = this;
    byId("undo").disabled = !this.at;
    byId("redo").disabled = !marks || this.at === this.past.length - 1;
    byId("work").hidden = byId("zoom").hidden = !marks;
    byId("welcome").hidden = Boolean(marks);
    if (!marks) return;
    for (const button of byId("tools").children) button.ariaPressed = button.dataset.tool === this.tool;
    byId("advice").textContent = ADVICE[this.tool];
    for (const [panel, isShown] of [[byId("pillar"), chosen?.top], [byId("road"), chosen?.on]]) {
      panel.hidden = !isShown;
      if (!isShown) continue;
      panel.querySelector("legend").textContent = chosen.top ? `Pillar ${chosen.id}` : `Road ${chosen.down ? `down from ${chosen.on}` : chosen.on.join("–")}`;
      for (const input of panel.querySelectorAll("[name]")) Object.assign(input, { value: chosen[input.name] ?? "", checked: Boolean(chosen[input.name]) });
    }
    const { paper, focal, first, stacked } = byId("settings").elements;
    [paper.value, focal.value, first.value, stacked.checked] = [[marks.sheet.size].flat().join(", "), marks.focal ?? "", marks.rules.first ?? "", Boolean(marks.rules.road_ends)];
    byId("outcome").hidden = !outcome;
    if (outcome) {
      byId("headline").textContent = outcome.headline;
      byId("question").textContent = outcome.question;
      byId("doubts").replaceChildren(...outcome.doubts.map((doubt) => Object.assign(document.createElement("li"), { textContent: doubt })));
    }
    this.view.draw();
  }
}

window.app = new PhotoPage();
