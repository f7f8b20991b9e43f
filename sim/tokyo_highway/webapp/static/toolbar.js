// The buttons for the tools. In the boxed game they are those of one open end, which the player chooses if there are several.

const discsOf = (count) => `${count} disc${count === 1 ? "" : "s"}`;

class Toolbar {
  constructor(pointerTool) {
    Object.assign(this, { pointerTool, buttons: [], tools: [], ends: [] });
    pointerTool.onPick = () => this.buttons.forEach(([button, tool]) => button.setAttribute("aria-pressed", tool === pointerTool.tool));
    pointerTool.onEnd = (name) => this.chooseEnd(name);
  }

  show(state, before) {
    if (state.version === before?.version) return;
    const sameSession = state.sessionId === before?.sessionId;
    Object.assign(this, { tools: structuredClone(state.tools), ends: state.ends ?? [] });
    const picked = sameSession ? this.pointerTool.tool : this.tools[state.hasDiscs ? 0 : 1];
    const same = this.tools.find((tool) => tool.label === picked?.label && tool.after === picked.after);
    const stays = state.mode === "sandbox" || (sameSession && state.at === before.at && same?.usable);
    const tool = (stays ? same : this.tools[state.suggested]) ?? null;
    this.end = tool?.after ?? this.tools.findLast(({ after }) => after)?.after;
    this.draw();
    this.pointerTool.pick(tool);
    this.pointerTool.rest();
  }

  chooseEnd(name) {
    this.end = name;
    const usable = this.tools.filter((tool) => tool.after === name && tool.usable);
    const labelled = (label) => usable.find((tool) => tool.label === label);
    this.draw();
    this.pointerTool.pick(labelled(this.pointerTool.tool?.label) ?? labelled("higher") ?? usable[0] ?? null);
  }

  // Makes a junction one disc higher or lower. For a plain pillar, it picks the higher or the lower one.
  changeHeight(by, tool = this.pointerTool.tool) {
    if (!tool?.after) return;
    const discs = Number(tool.which) + by;
    if (tool.heights?.includes(discs)) Object.assign(tool, { which: String(discs), head: { ...tool.head, discs } });
    const plain = this.tools.find(({ label, after, usable }) => usable && after === tool.after && label === (by > 0 ? "higher" : "lower"));
    this.draw();
    this.pointerTool.pick(tool.heights ? tool : (plain ?? tool));
  }

  draw() {
    for (const id of ["ends", "tools", "accidents"]) byId(id).replaceChildren();
    byId("ends").hidden = this.ends.length < 2;
    element(byId("ends"), "span", "", "From");
    for (const { name, discs } of this.ends) {
      const button = Object.assign(element(byId("ends"), "button", "tool", name), { title: discsOf(discs.length), onclick: () => this.chooseEnd(name) });
      button.setAttribute("aria-pressed", name === this.end);
    }
    this.buttons = this.tools.filter(({ after }) => !after || after === this.end).map((tool) => [this.button(tool), tool]);
  }

  button(tool) {
    const parent = tool.heights ? element(byId("tools"), "div", "stepper") : byId(tool.accident ? "accidents" : "tools");
    const button = element(parent, "button", "tool");
    if (tool.head) element(button, "i", `${tool.tool} ${tool.tool === "build" ? tool.label : tool.which}`);
    const words = element(button, "span", "", tool.label);
    if ("count" in tool) element(words, "small", "", ` ×${tool.count}`);
    if (tool.head?.discs) element(words, "small", "", ` ${discsOf(tool.head.discs)}`);
    for (const [sign, by, name] of tool.heights ? [["−", -1, "A lower junction"], ["+", 1, "A higher junction"]] : []) {
      const disabled = !tool.usable || !tool.heights.includes(Number(tool.which) + by);
      Object.assign(element(parent, "button", "", sign), { disabled, title: name, ariaLabel: name, onclick: () => this.changeHeight(by, tool) });
    }
    return Object.assign(button, { disabled: !tool.usable, onclick: () => this.pointerTool.pick(tool) });
  }
}
