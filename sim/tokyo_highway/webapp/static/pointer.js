// The tool that the user has picked. It tells the server where they point, and shows the step's ghost that comes back.

const CLICK = 6; // pixels; a pointer that moves further between down and up turns the view
const DOUBLE_CLICK = 500; // milliseconds
const HINTS = {
  pillar: ["Click a hole, the board or a road to set the pillar."],
  disc: ["Click the table or a piece to set the disc."],
  road: ["Click the first pillar for the road.", "Click the second pillar.", "Move to slide the road, and click to let go."],
  down: ["Click the pillar that the road leads down from.", "Click where the road should point."],
  build: ["Click in the ring to set the pillar and its road."],
  junction: ["Click in the ring to set the junction and its road."],
  exit: ["Click where the exit should point."],
  building: ["Click the table to set the building."],
  car: ["Click a road to put the car on it."],
  block: ["Click a spot or a piece to set the block on."],
  remove: ["Click the piece to take away."],
  push: ["Click the piece to flick.", "Click where it should go: further is harder."],
  knocked: ["Click each piece that was knocked down.", "Click any others that fell with it, then press Done."],
  touched: ["Click the car that was brushed."],
};
const TOUCH_HINT = "Tap to move it. To let go, press Place or tap the same spot.";

const isNear = (a, b) => Boolean(a && b) && Math.hypot(a.offsetX - b.offsetX, a.offsetY - b.offsetY) <= CLICK;

class PointerTool {
  constructor(connection, scene) {
    Object.assign(this, { connection, scene, tool: null, pointer: null, chosen: [], rotate: 0, round: 0 });
    this.touch = matchMedia("(pointer: coarse)").matches;
    const canvas = scene.stage.renderer.domElement;
    const spot = ({ offsetX, offsetY, shiftKey, timeStamp }) => ({ offsetX, offsetY, timeStamp, fine: shiftKey });
    canvas.addEventListener("pointermove", (event) => {
      if (event.buttons || event.pointerType === "touch") return;
      this.touch = false;
      this.point(spot(event));
    });
    canvas.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && !this.touch && this.point(null));
    canvas.addEventListener("pointerdown", (event) => (this.down = event.isPrimary ? spot(event) : null)); // a pinch is no tap
    canvas.addEventListener("pointerup", (event) => {
      if (event.button || !isNear(this.down, event)) return;
      this.touch = event.pointerType !== "mouse";
      const isDouble = isNear(this.played, event) && event.timeStamp - this.played.timeStamp < DOUBLE_CLICK;
      if (!isDouble) this.click(spot(event));
    });
    scene.onGlided = () => this.touch || this.typed || this.refresh(); // the mouse now points at another spot
    new MutationObserver(() => this.touch && scene.keepInView()).observe(byId("notice"), { childList: true });
    byId("place").onclick = () => this.play(this.accident ?? this.answer);
  }

  // A button has been clicked. If it goes away, the second half of a double click must not place a piece behind it.
  ignoreSecondClick({ clientX, clientY, timeStamp }) {
    const { left, top } = this.scene.stage.element.getBoundingClientRect();
    this.played = { offsetX: clientX - left, offsetY: clientY - top, timeStamp };
  }

  pick(tool) {
    Object.assign(this, { tool, chosen: [], anchor: undefined, rotate: 0, typed: null, resting: null });
    this.scene.showRing(this.end, tool);
    this.onPick();
    this.showAnswer(null);
    this.refresh();
  }

  // The open end from which the tool builds.
  get end() {
    return this.connection.state?.ends?.find(({ name }) => name === this.tool?.after);
  }

  // The step for the pieces that have been marked as knocked down, if there are any. They fall together, as one accident.
  get accident() {
    return this.tool?.tool === "knocked" && this.chosen.length ? { step: { knocked: this.chosen } } : null;
  }

  // The table has changed under the pointer. A ghost there would only collide with the new piece, so it waits for a move.
  rest() {
    if (this.touch) this.pointer = null;
    this.resting = this.pointer;
    this.refresh();
  }

  point(pointer) {
    this.pointer = pointer;
    if (!isNear(this.resting, pointer)) this.resting = null;
    if (!this.typed) this.refresh();
  }

  // While a step is being typed, the ghost shows that step and ignores the pointer.
  type(typed) {
    this.typed = typed;
    this.refresh();
  }

  turn(degrees) {
    Object.assign(this, { rotate: (this.rotate + degrees) % 360, resting: null });
    this.refresh();
  }

  ghostRequest() {
    if (this.typed || !this.tool || !this.pointer || this.resting || this.connection.state.busy) return this.typed;
    const { tool: { tool, which, after }, chosen, anchor, rotate, pointer } = this;
    const aim = { tool, which, after, chosen, anchor, rotate, fine: pointer.fine, ...(pointer.aim ?? this.scene.aimOf(pointer)) };
    return { aim, flaws: this.flaws.of(tool) };
  }

  // The open end under the pointer, if a click there would choose it.
  otherEnd({ aim } = {}) {
    return aim?.after && this.connection.state.ends.find(({ name, discs }) => name !== aim.after && discs.includes(aim.over));
  }

  async ghost(question) {
    const { version } = this.connection.state;
    const end = this.otherEnd(question);
    if (end) return { chooses: end.discs.at(-1), end: end.name };
    const answer = await ask("ghost", { version, ...question }).catch((error) => ({ ghost: { kind: "refused", text: error.message } }));
    return version === this.connection.state.version ? answer : null;
  }

  // Updates the ghost. Only one request is under way at a time, and the newest is sent after it.
  async refresh() {
    this.round++;
    if (this.asking) return;
    this.asking = true;
    await null; // the caller may go on to change what is asked
    for (let round = null; round !== this.round; ) {
      round = this.round;
      const [question, tool] = [this.ghostRequest(), this.tool];
      const answer = question && (await this.ghost(question));
      if (tool === this.tool) this.showAnswer(answer);
    }
    this.asking = false;
  }

  hint(answer) {
    if (!this.tool) return "";
    const kind = ["grey", "yellow"].includes(this.tool.which) ? "disc" : this.tool.tool;
    const hint = answer?.end ? `Click to build from ${answer.end}.` : (HINTS[kind][this.chosen.length] ?? HINTS[kind].at(-1));
    return this.touch ? hint.replace(/^Move to slide.*/, "Tap along the road to slide it.").replace("Click", "Tap") : hint;
  }

  showAnswer(answer) {
    const ghost = answer?.ghost;
    Object.assign(this, { answer, step: answer?.step, lengths: answer?.lengths });
    this.scene.showGhost(ghost, [...this.chosen, ...(answer?.chooses ? [answer.chooses] : [])]);
    const { accident } = this;
    const waits = this.touch && !accident && Boolean(answer?.step) && !answer.chooses && !this.typed && ghost.kind !== "refused";
    const hint = waits ? [ghost.text, TOUCH_HINT].join(" ").trim() : ghost?.text || this.hint(answer);
    Object.assign(byId("hint"), { textContent: hint, className: ghost?.kind ?? "" });
    Object.assign(byId("about"), { textContent: ghost?.about ?? "", className: ghost?.tight ? "tight" : "" });
    const disabled = !waits && !accident;
    const textContent = accident ? `Done: ${this.chosen.length}` : "Place";
    Object.assign(byId("place"), { textContent, disabled, hidden: disabled && !(this.touch && document.body.dataset.mode === "sandbox") });
    const piece = this.pointer && !this.resting && this.scene.stage.pick(this.pointer);
    const about = piece?.kind && !ghost?.pieces?.length && !ghost?.arrow && describePiece(piece, this.scene.time);
    const cars = ghost?.scores?.length;
    showTip(this.pointer, cars ? `+${cars} car${cars > 1 ? "s" : ""}` : about);
    this.onAnswer();
    // Under a mouse the camera must stay, or the ghost would move with it.
    if ((this.touch || this.typed) && ghost?.kind !== "refused") this.scene.keepInView(this.scene.ghosts.filter(({ userData }) => userData.size));
  }

  // A finger cannot hover, so its tap only moves the ghost, unless it is on the same spot and means the same step.
  async click(pointer) {
    await this.connection.editing;
    if (!this.tool || this.connection.busy || this.connection.state.busy) return this.point(pointer);
    const shown = isNear(this.pointer, pointer) && JSON.stringify(this.step);
    Object.assign(this, { pointer, typed: null, resting: null });
    if (this.touch) pointer.aim = this.scene.aimOf(pointer); // the ghost stays where it was tapped, however the camera moves
    else this.scene.play(false);
    const question = this.ghostRequest();
    const answer = await this.ghostWhileBusy(question);
    if (answer?.end) {
      this.onEnd(answer.end);
      this.rest();
    } else if (this.tool?.tool === "knocked") {
      this.mark(answer ?? {}, pointer);
    } else if (answer?.chooses) {
      this.chosen = [...this.chosen, answer.chooses];
      this.anchor = question.aim.ray;
    } else if (answer?.step && (!this.touch || shown === JSON.stringify(answer.step))) {
      this.played = pointer;
      await this.play(answer);
    }
    return this.refresh();
  }

  // Marks a piece as knocked down, or takes its mark away.
  mark({ chooses, ghost }, pointer) {
    this.played = pointer;
    if (this.chosen.includes(chooses)) this.chosen = this.chosen.filter((id) => id !== chooses);
    else if (ghost?.kind === "refused") say(ghost.text, true);
    else if (chooses) this.chosen = [...this.chosen, chooses];
    this.rest();
  }

  // No other click counts until this ghost has come.
  async ghostWhileBusy(question) {
    this.connection.setBusy(true);
    const answer = await this.ghost(question);
    this.connection.setBusy(false);
    return answer;
  }

  // Plays the step of a ghost, unless that is red. Gives whether it was played.
  async play(answer, kind = this.tool?.tool) {
    if (answer?.ghost?.kind === "refused") say(answer.ghost.text, true);
    else if (answer?.step && (await this.connection.command("play", { step: answer.step }))) {
      this.flaws.used(kind);
      return true;
    }
    return false;
  }
}
