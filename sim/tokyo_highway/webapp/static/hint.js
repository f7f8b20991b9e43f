// The Hint button, and the best move that the server finds: its ghost, its sentence and the players' chances.

class HintPanel {
  constructor(connection, scene) {
    Object.assign(this, { connection, scene });
    byId("ask-hint").onclick = () => this.ask(!connection.state.hint);
    byId("play-hint").onclick = () => connection.command("play-hint");
  }

  async ask(on) {
    await this.connection.send("hint", { on });
    this.connection.poll(); // which is quicker during a search
  }

  show({ hint, playing, player, version }) {
    Object.assign(byId("ask-hint"), { disabled: !playing, ariaPressed: Boolean(hint), title: hint ? "Take the hint away (H)" : "Show the best move (H)" });
    const shown = JSON.stringify([hint, version]); // a new version clears the stage
    if (shown === this.shown) return;
    this.shown = shown;
    const { text = "", chances, pieces = [], playable } = hint ?? {};
    byId("best").hidden = !hint;
    byId("best-words").textContent = text;
    byId("best-chances").replaceChildren();
    if (chances) showChances(byId("best-chances"), chances);
    byId("play-hint").hidden = !playable;
    this.scene.stage.showBestMove(pieces, `Hint for ${player}`);
  }
}
