// The controls around the 3D view. Users' text is only ever set as text.

function say(text, bad = false) {
  Object.assign(byId("notice"), { textContent: text, hidden: !text, className: bad ? "bad" : "" });
}

const filled = (form) => Object.fromEntries([...new FormData(form)].filter(([, value]) => value.trim()));

function field(parent, label, name, value, choices) {
  const input = element(element(parent, "label", "", label), choices ? "select" : "input", "");
  for (const [choice, words] of Object.entries(choices ?? {})) input.append(new Option(words, choice));
  return Object.assign(input, { name, value });
}

// The fields in which the user has typed something that has not been sent yet, each with the value that it had before.
const edited = new WeakMap();
for (const name of ["beforeinput", "input"]) addEventListener(name, ({ target }) => edited.has(target) || edited.set(target, target.value), true);
for (const name of ["change", "focusout"]) addEventListener(name, ({ target }) => edited.delete(target), true);
addEventListener("submit", () => edited.delete(document.activeElement), true);

// Takes back what is being typed in a setting, which would otherwise be applied as the field is left. Gives whether it did.
function discardTyping(input) {
  if (!edited.has(input) || !input.closest("#dimensions, #seats, #flaws")) return false;
  input.value = edited.get(input);
  input.dispatchEvent(new Event("input", { bubbles: true }));
  return true;
}

// Sets each field to the session's value, except the one that is being typed in.
function refill(parent, values) {
  for (const input of parent.querySelectorAll("[name]")) {
    if (!edited.has(input) && input.value !== String(values[input.name])) input.value = values[input.name];
  }
}

function seatFields(parent, seats, players) {
  parent.replaceChildren();
  const { unsteadiness, ...byPlayer } = seats;
  for (const [player, who] of Object.entries(byPlayer)) field(parent, `${SIGNS[player]} ${player}`, player, who, players).parentElement.className = `seat ${player}`;
  field(parent, "unsteady hand, mm", "unsteadiness", unsteadiness);
}

class Panels {
  constructor(connection, pointerTool, choices) {
    Object.assign(this, { connection, pointerTool, choices });
    pointerTool.onAnswer = () => pointerTool.typed || this.fillForm(pointerTool.step, pointerTool.lengths);
    pointerTool.flaws = new FlawsPanel(connection, () => (pointerTool.typed?.step ? pointerTool.type(this.exact()) : pointerTool.refresh()));
    byId("unit").onchange = async ({ target }) => (await connection.edit("units", { unit: target.value })) || (target.value = connection.state.unit);
    for (const button of document.querySelectorAll("[data-do]")) button.onclick = () => connection.command(button.dataset.do);
    for (const input of document.querySelectorAll("[name$=toward], [name=down]")) {
      input.onfocus = input.oninput = () => pointerTool.scene.showDirection(parseFloat(input.value));
      input.onblur = () => pointerTool.scene.showDirection(undefined);
    }
    byId("end-turn").onclick = () => (pointerTool.accident ? say("Press Done to enter the accident first, or Esc to drop it.", true) : connection.command("end-turn"));
    new ResizeObserver(() => this.scrollToNow()).observe(byId("commentary"));
    byId("again").onclick = () => byId("new-game").click();
    byId("cancel").onclick = () => connection.cancel();
    byId("undo").onclick = () => (connection.state.busy ? connection.cancel() : connection.command("undo"));
    const play = (step) => connection.command("play", { step });
    byId("jolt").onclick = () => play({ shake: 0.2 });
    byId("level").onclick = () => play({ tilt: 0 });
    byId("stuck").onclick = async () => (await confirmed("Give up?", `That puts ${connection.state.player} out of the game.`, "Give up")) && play({ stuck: true });
    byId("both-stuck").onclick = async () => (await confirmed("Can nobody build?", "That ends the game.", "End the game")) && play({ stuck: "both" });
    const onSubmit = (id, action) => {
      byId(id).onsubmit = (event) => {
        event.preventDefault();
        action(byId(id));
      };
    };
    for (const [id, wanted] of [["tilt", "the tilt in degrees, such as 5"], ["shake", "the shake's peak in g, such as 0.2"]]) {
      onSubmit(id, (form) => (id in filled(form) ? play(filled(form)) : say(`Type ${wanted}.`, true)));
    }
    for (const [id, read] of [["exact", () => this.exact()], ["typed", () => filled(byId("typed"))]]) {
      const question = () => (Object.keys(read()).length ? read() : null);
      byId(id).oninput = () => pointerTool.type(question());
      onSubmit(id, async (form) => {
        if (connection.busy) return;
        if (!question()) say("Pick a piece, and say where it goes.", true);
        else if (await pointerTool.play(await pointerTool.ghostWhileBusy(question()), id === "exact" && pointerTool.tool?.tool)) form.reset();
        else return;
        document.activeElement.blur(); // so that the keyboard shortcuts work again
      });
    }
    const markTyping = (typing) => {
      this.typingDimension = typing; // a change that has not been sent yet is not saved either
      this.showSave(connection.state.saved && !typing && !connection.editing);
    };
    byId("dimensions").oninput = () => markTyping(true);
    for (const name of ["change", "focusout"]) byId("dimensions").addEventListener(name, () => markTyping(false));
    byId("margins").onchange = async ({ target }) => (await connection.edit("margins", { on: target.checked })) || (target.checked = !target.checked);
    onSubmit("seats", () => {});
    byId("seats").onchange = async () => (await connection.edit("seat", { seats: filled(byId("seats")) })) || refill(byId("seats"), connection.state.seats);
    for (const panel of document.querySelectorAll("details")) panel.ontoggle = () => panel.open && panel.scrollIntoView({ block: "nearest" });
  }

  exact() {
    const { tool, flaws } = this.pointerTool;
    const length = (text) => withUnit(text, this.connection.state.unit);
    const typed = filled(byId("exact"));
    for (const name of ["x", "y", "along", "across"]) if (name in typed) typed[name] = length(typed[name]);
    const { on, x, y, size, ...shifts } = typed;
    const list = (text, read = (part) => part) => (text.includes(",") ? text.split(",").map((part) => read(part.trim())) : read(text.trim()));
    const where = { ...(on && { on: list(on) }), ...((x || y) && { [tool?.spot ?? "at"]: [x ?? 0, y ?? 0] }) };
    if (tool?.tool === "exit" && !where.exit) where.exit = typed.down ?? 0;
    if (tool?.tool !== "down") delete shifts.down;
    return tool?.head ? { step: { ...tool.head, ...(size && { size: list(size, length) }), ...where, ...shifts, ...flaws.of(tool.tool) } } : {};
  }

  // The form shows the ghost's numbers, to start typing from.
  fillForm(step, { x, y, along, across } = {}) {
    const { on = [...new Set(this.pointerTool.chosen)], rotate, exit, down = exit } = step ?? {};
    for (const [name, value] of Object.entries({ on: [on].flat().join(", "), x, y, along, across, rotate, down })) {
      byId("exact").elements[name].value = value ?? "";
    }
  }

  startTyping() {
    byId("numbers").open = true;
    const question = this.exact();
    if (question.step) this.pointerTool.type(question);
    const { elements } = byId("exact");
    const order = [elements.down.value && "down", elements.x.value && "x", elements.on.value && "along", "on", "x"];
    elements[order.find((name) => name && elements[name].checkVisibility())].select();
  }

  show(state, before) {
    Object.assign(document.body.dataset, { mode: state.mode, pillars: state.hasDiscs ? "discs" : "dowels" });
    document.body.classList.toggle("setting-up", Boolean(state.settingUp));
    if (state.player ?? state.result) document.body.dataset.player = state.player ?? state.result;
    else delete document.body.dataset.player;
    document.title = byId("title").textContent = state.title || "Tokyo Highway";
    byId("name").textContent = state.name;
    byId("status").textContent = state.status;
    this.showBusy(state.busy);
    const margin = state.margins ? (state.margin?.text ?? (state.working && state.playing ? "Finding the margin…" : "")) : "";
    for (const [id, text] of [["margin", margin], ["slack", state.slack?.text]]) Object.assign(byId(id), { textContent: text ?? "", hidden: !text });
    if (state.version !== before?.version || state.notice !== before.notice) say(state.notice);
    this.showSave(state.saved && !this.typingDimension);
    const usable = { undo: "canUndo", redo: "canRedo", "end-turn": "canEnd", jolt: "playing", stuck: "canBeStuck", "both-stuck": "canBeStuck" };
    for (const [id, key] of Object.entries(usable)) byId(id).disabled = !state[key] || Boolean(state.busy);
    byId("undo").disabled &&= !state.busy;
    byId("download").disabled = state.busy?.what === "Opening";
    byId("replay-page").disabled = Boolean(state.busy);
    byId("level").disabled = !state.tilted;
    Object.assign(byId("overrule"), { hidden: !state.canOverrule, textContent: `Copying a real game where ${state.toPutBack} stayed? Put it back` });
    byId("again").hidden = !state.result || state.result === "unfinished";
    byId("wake-bot").hidden = !state.botWaits;
    if (state.version === before?.version) return;
    this.showUnit(state.unit, before?.unit);
    byId("hands").hidden = true;
    if (state.mode === "game") this.showGame(state);
    else showDimensions(state.dimensions, (described, input) => this.resize(described, input));
    byId("supports").replaceChildren(...[...state.supports, ...Object.keys(state.props.board.holes)].map((id) => new Option(id)));
    this.showCommentary(state);
  }

  showSave(saved) {
    const { file, busy } = this.connection.state;
    const textContent = file ? `${saved ? "Saved" : "Save"} ${file}` : "Save a copy";
    Object.assign(byId("save"), { disabled: Boolean(file && (saved || busy)) || busy?.what === "Opening", textContent });
    byId("name").hidden = Boolean(file);
  }

  // While a slow command runs, the old verdict gives way to a clock and Cancel.
  showBusy(busy) {
    document.body.classList.toggle("slow", Boolean(busy));
    clearInterval(this.clock);
    if (!busy) return;
    const began = Date.now() - 1000 * busy.seconds;
    const tick = () => (byId("status").textContent = `${busy.what}… ${Math.round((Date.now() - began) / 1000)} s`);
    this.clock = setInterval(tick, 1000);
    tick();
  }

  showGame(state) {
    showHands(state.hands, state.player, state.out);
    for (const name of byId("hands").querySelectorAll(".hand th:not(:has(small))")) {
      const player = Object.keys(state.hands).find((one) => name.parentElement.classList.contains(one));
      if (state.seats[player] !== "person") element(name, "small", "", " bot");
    }
    byId("end-turn").textContent = state.settingUp ? "No more buildings" : "End turn";
    byId("both-stuck").textContent = Object.keys(state.hands).length > 2 ? "Nobody can" : "Neither can";
    byId("margins").checked = state.margins;
    const seats = byId("seats");
    if (seats.elements.length === Object.keys(state.seats).length) refill(seats, state.seats);
    else seatFields(seats, state.seats, this.choices.players);
    const options = Object.entries(this.choices.options).filter(([key]) => key in state.rules);
    const told = options.map(([key, { label, values }]) => `${label}: ${values[state.rules[key]]}.`);
    byId("rules").textContent = told.join(" ");
  }

  async resize({ key, isLength }, input) {
    const { connection } = this;
    const typed = isLength ? withUnit(input.value, connection.state.unit) : input.value;
    if (!(await connection.edit("resize", { set: { [key]: typed } }))) input.value = connection.state.dimensions.find((other) => other.key === key).value;
    this.showSave(connection.state.saved && !this.typingDimension);
  }

  // A length that is half typed keeps its meaning, by getting the unit in which it was typed.
  showUnit(unit, was) {
    byId("unit").value = unit;
    for (const label of document.querySelectorAll(".unit")) label.textContent = unit;
    if (!was || was === unit) return;
    for (const input of document.querySelectorAll("[data-length]")) if (WITHOUT_UNIT.test(input.value)) input.value += ` ${was}`;
  }

  showCommentary({ lines, at, filmFrom }) {
    const news = lines.filter(({ index, kind }) => index > filmFrom && index <= at && ["event", "score"].includes(kind));
    byId("news").textContent = news.slice(-3).map(({ text }) => text).join(" "); // for a screen with no room for the list
    const list = byId("commentary");
    list.replaceChildren();
    for (const { index, kind, text, room, player } of lines) {
      const item = element(list, "li", `${kind} ${player}${index === at ? " now" : index > at ? " later" : ""}`);
      const button = element(item, "button", "", room ? `${text} ` : text);
      if (room) element(button, "small", "", room);
      button.onclick = () => this.connection.command("jump", { to: index });
    }
    this.scrollToNow();
  }

  scrollToNow() {
    const list = byId("commentary");
    list.scrollTop = (list.querySelector(".now")?.offsetTop ?? list.scrollHeight) - list.clientHeight / 2;
  }
}
