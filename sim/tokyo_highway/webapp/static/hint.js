// The Hint button, and the best move or the fix that the server finds: its ghost, its sentence and the players' chances.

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

  show({ hint, playing, player, version, mode }) {
    Object.assign(byId("ask-hint"), { disabled: !playing, ariaPressed: Boolean(hint), title: hint ? "Take the hint away (H)" : "Show the best move (H)" });
    const shown = JSON.stringify([hint, version]); // a new version clears the stage
    if (shown === this.shown) return;
    this.shown = shown;
    const { text = "", chances, pieces = [], playable } = hint ?? {};
    byId("best").hidden = !hint;
    byId("best-words").textContent = text;
    byId("best-chances").replaceChildren();
    if (chances) showChances(byId("best-chances"), chances);
    Object.assign(byId("play-hint"), { hidden: !playable, textContent: mode === "game" ? "Play it" : "Build it so" });
    this.scene.stage.showBestMove(pieces, mode === "game" ? `Hint for ${player}` : "Fix");
  }
}
