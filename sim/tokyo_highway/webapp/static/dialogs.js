// Open, Save and the downloads.

function base64(file) {
  return new Promise((done) => {
    const reader = Object.assign(new FileReader(), { onloadend: () => done(reader.result?.split(",")[1] ?? "") });
    reader.readAsDataURL(file.slice(0, 2000001)); // enough for the server to refuse one that is too large
  });
}

// Asks before a step that cannot be meant lightly. Resolves to whether the user agreed.
function confirmed(question, consequence, verb) {
  for (const [id, text] of Object.entries({ question, consequence, agree: verb })) byId(id).textContent = text;
  const dialog = Object.assign(byId("confirm-dialog"), { returnValue: "" });
  dialog.showModal();
  return new Promise((done) => (dialog.onclose = () => done(dialog.returnValue === "agree")));
}

function wireOpening(connection) {
  const entry = (parent, source, { name, what = name, detail, time }) => {
    const button = element(parent, "button", "");
    element(button, "span", "", what);
    if (time) element(button, "time", "", new Date(time * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" }));
    if (detail) element(button, "small", "", detail);
    return Object.assign(button, { onclick: () => connection.instead("open", { source, name }) });
  };
  byId("open").onclick = async () => {
    const found = await ask("choices").catch((error) => say(error.message, true));
    if (!found) return;
    const groups = [
      ["example", "Examples", found.examples.map((name) => ({ name }))],
      ["kept", "Earlier tables", found.kept],
    ];
    for (const id of ["files", "source-tabs", "sources"]) byId(id).replaceChildren();
    const tabs = groups.map(([source, heading, items]) => {
      const tab = Object.assign(element(byId("source-tabs"), "button", "tool", heading), { type: "button", disabled: !items.length });
      tab.onclick = () => {
        for (const other of tabs) other.setAttribute("aria-pressed", other === tab);
        byId("sources").replaceChildren();
        byId("sources").className = source === "kept" ? "rows" : "buttons";
        for (const item of items) entry(byId("sources"), source, item);
      };
      return tab;
    });
    for (const name of found.files) entry(byId("files"), "file", { name }).append(", as it is on disk");
    tabs[found.kept.length ? 1 : 0].click();
    byId("open-dialog").showModal();
  };
  byId("from-photo").onclick = () => location.assign("/photo");
  byId("upload").onchange = async ({ target }) => {
    const [file] = target.files;
    byId("open-dialog").close();
    if (file && (await connection.instead("open", { source: "upload", name: file.name, data: await base64(file) }))) {
      const { file: own, notice } = connection.state;
      say(`${notice} ${own ? `Save writes it to ${own}.` : `A page cannot write to ${file.name}, so Save downloads a copy.`}`.trim());
    }
    target.value = "";
  };
}

// Save and the downloads wait for a change that is being typed, and write nothing if that change is refused.
function wireSaving(connection, pointerTool) {
  const fileName = (kind) => `${connection.state.name.replace(/\.\w+$/, "") || connection.state.mode}.${kind}`;
  const fetchFile = (kind) => async () => {
    const text = await connection.whenIdle("download", { kind });
    if (text) download(fileName(kind), text);
    return text;
  };
  const save = () => (connection.state.file ? connection.whenIdle("do", { do: "save" }) : fetchFile("toml")());
  const downloadMeanwhile = async () => {
    download(fileName("toml"), await ask("download", { kind: "toml" }));
    say("The file is downloaded, without the change that is under way.");
  };
  const write = async (action, accepted = connection.finishEditing()) => {
    if (connection.state.busy) await downloadMeanwhile().catch((error) => say(error.message, true));
    else if (!(await accepted)) say(`Nothing was written, because this change was refused: ${connection.refusal}`, true);
    else if ((await action()) && pointerTool.typed) say(`${connection.state.notice} The step that you are typing is not in it, since it has not been played.`);
  };
  for (const [id, action] of [["save", save], ["download", fetchFile("toml")], ["replay-page", fetchFile("html")]]) {
    let accepted; // a change can be refused between the press of a button and its release
    byId(id).onpointerdown = () => (accepted = connection.finishEditing());
    byId(id).onclick = (event) => write(action, event.detail ? accepted : undefined);
  }
  return () => write(save);
}
