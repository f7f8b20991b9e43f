// The connection to the server, which owns the session. Every command names the version that it was made for.

class Connection {
  constructor(show, say) {
    Object.assign(this, { show, say, state: null, busy: false });
  }

  receive(state) {
    if (!state || state.stamp === this.state?.stamp) return;
    const before = this.state;
    this.state = state;
    this.show(state, before);
  }

  // Polls for changes from the bot, the margin and other tabs. An answer that a command has overtaken is dropped.
  async poll() {
    const known = this.state;
    const state = await ask(`state?stamp=${known?.stamp}`).catch((error) => error);
    if (state instanceof Error) this.say(state.message, true);
    else if (this.lost) this.say("");
    this.lost = state instanceof Error;
    if (!this.lost && this.state === known) this.receive(state);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.poll(), this.state?.working || this.state?.hint?.searching || this.busy ? 150 : 600);
  }

  // Gives the answer, or nothing if it was refused. A request is dropped while another is under way.
  async send(route, body, earlier = this.editing) {
    if (earlier) await earlier;
    if (this.busy || this.state.busy) return undefined;
    this.setBusy(true);
    try {
      const answer = await ask(route, { version: this.state.version, ...body });
      this.say("");
      this.receive(route === "do" ? answer : await ask("state"));
      this.say(this.state.notice);
      return answer;
    } catch (error) {
      await this.poll();
      this.refusal = error.message;
      this.say(error.message, !error.cancelled);
      return undefined;
    } finally {
      this.setBusy(false);
    }
  }

  command(name, more = {}) {
    return this.send("do", { do: name, ...more });
  }

  // Stops the slow command that is under way, whichever tab sent it.
  async cancel() {
    await ask("cancel", { id: this.state.busy?.id }).catch((error) => this.say(error.message, true));
    await this.poll();
  }

  // Sends a command that starts another table, and so need not wait for a slow one.
  async instead(name, more) {
    if (this.state.busy) await this.cancel();
    return this.whenIdle("do", { do: name, ...more }, this.editing);
  }

  // A field sends its change as the user leaves it, and so just before their next click, which must wait for it.
  edit(name, more) {
    const sent = this.whenIdle("do", { do: name, ...more }, this.editing).finally(() => {
      if (this.editing === sent) this.editing = null;
    });
    return (this.editing = sent);
  }

  // Like send, for a request that must not be dropped.
  async whenIdle(route, body, earlier) {
    await earlier;
    while (this.busy || this.state.busy) await new Promise((done) => setTimeout(done, 20));
    return this.send(route, body, null);
  }

  // Sends the change in the field that is being typed in. Resolves to false if a change was refused.
  async finishEditing() {
    const field = document.activeElement;
    if (field?.matches("input")) {
      field.blur();
      field.focus();
    }
    return !this.editing || Boolean(await this.editing);
  }

  setBusy(busy) {
    this.busy = busy;
    document.body.setAttribute("aria-busy", busy);
  }
}
