// New, Open and the downloads.

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function base64(file) {
  return new Promise((done) => {
    const reader = Object.assign(new FileReader(), { onloadend: () => done(reader.result?.split(",")[1] ?? "") });
    reader.readAsDataURL(file.slice(0, 2000001)); // enough for the server to refuse one that is too large
  });
}

function wireDialogs(link, { options, players }) {
  const valuesIn = (id) => Object.fromEntries([...byId(id).querySelectorAll("[name]")].map(({ name, value }) => [name, value]));
  byId("new-game").onclick = () => {
    seatFields(byId("new-seats"), link.state.seats ?? { red: "person", blue: "person", unsteadiness: 0 }, players);
    byId("new-rules").replaceChildren();
    for (const [key, { label, values }] of Object.entries(options)) {
      field(byId("new-rules"), label, key, link.state.rules?.[key] ?? Object.keys(values)[0], values);
    }
    byId("new-problem").textContent = "";
    byId("game-dialog").showModal();
  };
  byId("game-dialog").onsubmit = async (event) => {
    if (!event.submitter.value) return;
    event.preventDefault();
    if (await link.command("new", { mode: "game", rules: valuesIn("new-rules"), seats: valuesIn("new-seats") })) byId("game-dialog").close();
    else byId("new-problem").textContent = byId("notice").textContent;
  };
  byId("new-sandbox").onclick = () => link.command("new", { mode: "sandbox" });

  byId("open").onclick = async () => {
    const found = await ask("choices").catch((error) => say(error.message, true));
    if (!found) return;
    const groups = [
      ["file", "Your file, as it is on disk", found.files.map((name) => ({ name }))],
      ["kept", "Earlier tables", found.kept],
      ["example", "Examples", found.examples.map((name) => ({ name }))],
    ];
    byId("sources").replaceChildren();
    for (const [source, heading, items] of groups.filter((group) => group[2].length)) {
      element(byId("sources"), "h3", "", heading);
      const row = element(byId("sources"), "div", "buttons");
      for (const { name, what, time } of items) {
        const label = time ? `${what}, ${new Date(time * 1000).toLocaleString([], { dateStyle: "short", timeStyle: "short" })}` : name;
        element(row, "button", "", label).onclick = () => link.command("open", { source, name });
      }
    }
    byId("open-dialog").showModal();
  };
  byId("upload").onchange = async ({ target }) => {
    const [file] = target.files;
    byId("open-dialog").close();
    if (file) await link.command("open", { source: "upload", name: file.name, data: await base64(file) });
    target.value = "";
  };

  for (const [id, kind] of [["download", "toml"], ["replay-page", "html"]]) {
    byId(id).onclick = async () => {
      const text = await link.send("download", { kind });
      if (text) download(`${link.state.file?.replace(/\.\w+$/, "") ?? link.state.mode}.${kind}`, text);
    };
  }
}
