// Starts the page, and handles the keyboard shortcuts.

// A small screen folds the file commands into a menu, and shows the side panel only when it is asked for.
function wireMenus() {
  const expand = (button, open = button.ariaExpanded !== "true") => {
    button.ariaExpanded = open;
    document.body.classList.toggle(button.dataset.opens, open);
  };
  byId("side-button").onclick = ({ target }) => expand(target);
  addEventListener("click", ({ target }) => {
    if (target === byId("menu-button")) expand(target);
    else if (target !== byId("unit")) expand(byId("menu-button"), false);
  });
}

// A double click or a held Enter does a thing once. The second click may land on whatever has taken the button's spot.
function ignoreRepeats(pointerTool) {
  const ignore = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", (event) => {
    const button = event.target.closest("button");
    if (!button || button.matches("#undo, #redo, .stepper > :not(.tool)")) return; // these are meant to be pressed in a row
    if (event.detail > 1) ignore(event);
    else if (event.detail) pointerTool.ignoreSecondClick(event);
  }, true);
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && ignore(event), true);
}

async function start() {
  const [state, choices] = await Promise.all([ask("state?stamp="), ask("choices")]);
  const scene = new Scene(state);
  const connection = new Connection((now, before) => {
    for (const part of [panels, scene, toolbar, hintPanel]) part.show(now, before);
    scene.keepInView();
  }, say);
  const pointerTool = new PointerTool(connection, scene);
  const panels = new Panels(connection, pointerTool, choices);
  const toolbar = new Toolbar(pointerTool);
  const hintPanel = new HintPanel(connection, scene);
  new NewDialog(connection);
  wireOpening(connection);
  wireMenus();
  ignoreRepeats(pointerTool);
  const saveOrDownload = wireSaving(connection, pointerTool);

  const keys = {
    "ctrl z": () => byId("undo").click(),
    "ctrl shift z": () => byId("redo").click(),
    "ctrl y": () => byId("redo").click(),
    "ctrl s": saveOrDownload,
    escape: () => connection.state.busy ? connection.cancel() : pointerTool.pick(pointerTool.chosen.length || pointerTool.typed ? pointerTool.tool : null),
    q: () => pointerTool.turn(5),
    e: () => pointerTool.turn(-5),
    enter: () => byId(pointerTool.accident ? "place" : "end-turn").click(),
    arrowup: () => toolbar.changeHeight(1),
    arrowdown: () => toolbar.changeHeight(-1),
    h: () => byId("ask-hint").click(),
    t: () => panels.startTyping(),
    ...scene.stage.viewKeys,
  };
  addEventListener("keydown", (event) => {
    const modifiers = event.ctrlKey || event.metaKey ? `ctrl ${event.shiftKey ? "shift " : ""}` : "";
    const name = modifiers + event.key?.toLowerCase();
    const ownsKey = modifiers ? edited.has(event.target) : event.target.matches("input, select"); // Ctrl+Z first undoes typing
    const typing = ownsKey && !["escape", "ctrl s"].includes(name);
    if (name === "enter" && event.target.matches("button:focus-visible, summary:focus-visible")) return;
    if (!keys[name] || typing || event.altKey || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    const discarded = name === "escape" && discardTyping(event.target);
    if (name === "escape") event.target.blur();
    if (!discarded) keys[name]();
  });

  connection.receive(state);
  connection.poll();
  window.app = { connection, scene, pointerTool };
}

if (document.createElement("canvas").getContext("webgl2")) start().catch((error) => say(error.message, true));
else say("This browser has WebGL 2 turned off, so it cannot show the table.", true);
