// The dialog that starts a game or a sandbox: its edition, players, rule options and pieces.

class NewDialog {
  constructor(connection) {
    Object.assign(this, { connection, dialog: byId("game-dialog"), form: byId("game-dialog").querySelector("form") });
    for (const mode of ["game", "sandbox"]) byId(`new-${mode}`).onclick = () => this.open(mode);
    byId("new-edition").onchange = () => this.showEdition();
    byId("new-players").onchange = () => this.showPlayers();
    this.form.onsubmit = (event) => {
      if (!event.submitter.value) return;
      event.preventDefault();
      this.start();
    };
  }

  valuesIn(...ids) {
    const inputs = ids.flatMap((id) => [...byId(id).querySelectorAll("[name]")]);
    return Object.fromEntries(inputs.map(({ name, value }) => [name, value]));
  }

  get edition() {
    return this.form.elements.edition.value;
  }

  // The dialog starts from the game that is on the table.
  async open(mode) {
    const choices = await ask("choices").catch((error) => say(error.message, true));
    if (!choices) return;
    const { edition, rules = {}, seats = choices.seats } = this.connection.state;
    Object.assign(this, { mode, choices, rules, seats });
    this.dialog.dataset.starts = mode;
    byId("new-heading").textContent = `New ${mode}`;
    for (const id of ["new-edition", "new-seats", "new-rules", "new-problem"]) byId(id).replaceChildren();
    for (const [value, { label, about }] of Object.entries(choices.editions)) {
      const card = element(byId("new-edition"), "label", "card");
      Object.assign(element(card, "input", ""), { type: "radio", name: "edition", value, checked: value === edition });
      element(card, "b", "", label);
      element(card, "small", "", about);
    }
    this.form.elements.players.value = rules.players ?? 2;
    this.showEdition();
    this.dialog.showModal();
  }

  showEdition() {
    const { fields } = this.choices.editions[this.edition];
    for (const [id, isCount] of [["new-counts", true], ["new-dimensions", false]]) {
      byId(id).replaceChildren();
      groupedFields(byId(id), fields.filter((one) => one.isCount === isCount));
    }
    this.showPlayers();
  }

  // The seats, the options and the usual counts all depend on the number of players. What has been chosen stays.
  showPlayers() {
    const { colours, editions, options, players: kinds } = this.choices;
    const count = this.mode === "game" ? Number(this.form.elements.players.value) : 2;
    const players = colours.slice(0, count);
    this.seats = { ...this.seats, ...this.valuesIn("new-seats") };
    this.rules = { ...this.rules, ...this.valuesIn("new-rules") };
    const seats = Object.fromEntries(players.map((player) => [player, this.seats[player] ?? "person"]));
    seatFields(byId("new-seats"), { ...seats, unsteadiness: this.seats.unsteadiness }, kinds);
    byId("new-rules").replaceChildren();
    for (const key of editions[this.edition].options) {
      const values = key === "first" ? Object.fromEntries(players.map((player) => [player, player])) : options[key].values;
      field(byId("new-rules"), options[key].label, key, this.rules[key] in values ? this.rules[key] : Object.keys(values)[0], values);
    }
    for (const [key, label] of Object.entries(this.choices.slope)) field(byId("new-rules"), label, key, this.rules[key] ?? 0);
    for (const { key, defaults } of editions[this.edition].fields) this.form.elements[key].placeholder = defaults[count];
  }

  async start() {
    const { connection, mode, edition } = this;
    const typed = this.valuesIn("new-dimensions", ...(mode === "game" ? ["new-counts"] : []));
    for (const { key, isLength } of this.choices.editions[edition].fields) if (isLength) typed[key] = withUnit(typed[key], connection.state.unit);
    const game = { rules: { edition, players: this.form.elements.players.value, ...this.valuesIn("new-rules") }, seats: this.valuesIn("new-seats") };
    if (await connection.instead("new", { mode, set: typed, ...(mode === "game" ? game : { rules: { edition } }) })) this.dialog.close();
    else byId("new-problem").textContent = connection.refusal;
  }
}
