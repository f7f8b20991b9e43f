// The replay of a reviewed game: its graph, the figures of the current turn, and a turn's best move as a ghost.

const HOLD = 2000; // milliseconds for which playback waits before a mistake, to show the better move
const JUST_BEFORE = 1e-3; // seconds; at the very start of a turn, its first piece is there already

class ReviewedReplay extends Replay {
  constructor(stage) {
    super(stage);
    const { review, lines, duration } = playback;
    const starts = [...lines.keys()].filter((n) => lines[n].kind === "turn");
    this.turns = review.turns;
    for (const turn of this.turns) Object.assign(turn, { firstLine: starts[turn.turn - 1], lastLine: (starts[turn.turn] ?? lines.length - 1) - 1 });
    this.graph = new ReviewGraph(byId("graph"), review, duration, (turn) => this.goToTurn(turn));
    this.ghosts = [];
    this.addControls();
  }

  addControls() {
    const add = (parent, tag, id, text) => Object.assign(element(parent, tag, "", text), { id });
    add(byId("timeline"), "div", "readout");
    add(byId("stage"), "p", "best-words").hidden = true;
    Object.assign(add(byId("stage"), "button", "best"), { title: "Show or hide it, in the position before this turn (B)", onclick: () => this.toggleBest() });
    for (const [keys, words] of [["↑↓", "turn"], ["M", "next mistake"], ["B", "best move"]]) {
      byId("keys").append(" ");
      const entry = element(byId("keys"), "span", "");
      for (const key of keys) element(entry, "kbd", "", key);
      entry.append(` ${words}`);
    }
  }

  keys() {
    const nextMistake = () => this.turns.find((turn) => turn.mistake && turn.firstLine >= this.line) ?? this.turns.find((turn) => turn.mistake);
    const go = (turn) => turn && this.goToTurn(turn);
    return {
      ...super.keys(),
      arrowup: () => (this.turn?.turn > 1 ? go(this.turns[this.turn.turn - 2]) : this.jump(0)),
      arrowdown: () => go(this.turns[this.turn?.turn ?? 0]),
      m: () => go(nextMistake()),
      b: () => this.toggleBest(),
    };
  }

  // The turn that the current line belongs to.
  get turn() {
    return this.turns.findLast(({ firstLine }) => firstLine <= this.line);
  }

  // Shows a mistake before it is made, and any other turn when it is over.
  goToTurn(turn) {
    if (turn.mistake) this.goToBest(turn);
    else this.jump(turn.ends - JUST_BEFORE, turn.lastLine);
  }

  goToBest(turn) {
    this.play(false);
    this.show(turn.begins, turn.firstLine + turn.mistake, turn);
  }

  goToLine(number) {
    const line = playback.lines[number];
    if (line?.kind === "mistake") this.goToBest(this.turns.find(({ firstLine }) => firstLine === number - 1));
    else if (line?.kind === "remark") this.jump(line.time - JUST_BEFORE, number);
    else super.goToLine(number);
  }

  // Hiding the ghost shows what was played in its place.
  toggleBest() {
    const turn = this.turn ?? this.turns[0];
    if (this.best) this.jump(turn.ends - JUST_BEFORE, turn.lastLine);
    else if (turn) this.goToBest(turn);
  }

  seek(time, line) {
    if (this.playing && this.best && performance.now() < this.heldUntil) return;
    const reached = this.playing && this.turns.find(({ mistake, begins }) => mistake && this.time < begins && begins <= time);
    this.heldUntil = reached ? performance.now() + HOLD : 0;
    if (reached) this.show(reached.begins, reached.firstLine + 1, reached);
    else this.show(time, line);
  }

  // `best` is the turn whose best move is shown, if any.
  show(time, line, best) {
    if (best !== this.best) this.showGhost((this.best = best));
    super.seek(time, line);
    this.graph.moveCursor(this.time);
    this.showReadout();
  }

  drawnTime() {
    return this.best ? this.time - JUST_BEFORE : this.time;
  }

  showHands() {
    if (!this.best) return super.showHands();
    const { hands } = lastAt(playback.hands, this.drawnTime());
    this.hands = null;
    return showHands(hands, this.best.player, lastAt(playback.hands, this.time).out);
  }

  showGhost(turn) {
    const { pieces, label, words } = turn?.best ?? {};
    this.ghosts = this.stage.showBestMove(pieces, label);
    const labelled = this.ghosts.length > 0;
    // The commentary has the words of a mistake's better move already.
    Object.assign(byId("best-words"), { hidden: !turn || turn.mistake, className: labelled ? "drawn" : "", textContent: labelled ? words : `${label}. ${words}` });
  }

  followed() {
    return [...super.followed(), ...this.ghosts];
  }

  // Beside a ghost, the figures are those of the position that is drawn: before the turn.
  showReadout() {
    const { turn, best } = this;
    if (this.read && this.read.turn === turn && this.read.best === best) return;
    this.read = { turn, best };
    const { start } = playback.review;
    const figures = best ? this.turns[turn.turn - 2] : turn;
    const readout = byId("readout");
    readout.replaceChildren();
    const top = element(readout, "div", "chances");
    const heading = element(top, "div", "heading");
    element(heading, "b", turn?.player ?? "", turn ? `${best ? "Before" : "After"} turn ${turn.turn}` : "At the start");
    if (turn && !best) element(heading, "span", "marks", ` ${turn.marks.join(", ")}`);
    showChances(top, figures?.chances ?? start);
    for (const [name, words] of Object.entries(MEASURES)) {
      const row = Object.assign(element(readout, "div", name, `${words} `), { title: "Of the turn's own pieces with what carries them, and of all that stands" });
      const { own, all } = figures?.[name] ?? {};
      element(row, "b", "", own?.text ?? "–");
      if (all) element(row, "span", "all", ` (all ${all.text})`);
    }
    Object.assign(byId("best"), { textContent: turn?.mistake ? "Better move" : "Best move", ariaPressed: Boolean(best), disabled: !this.turns.length });
  }
}
