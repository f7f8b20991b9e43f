// What both pages share: asking the server, and downloading a text.

const NO_SERVER = "The table's server does not answer. Start it again with `highway play`: each step has been kept.";

// A body that is a file is sent as it is, and any other as JSON.
async function ask(route, body) {
  const [type, sent] = body instanceof Blob ? ["application/octet-stream", body] : ["application/json", JSON.stringify(body)];
  const post = { method: "POST", headers: { "Content-Type": type }, body: sent };
  const response = await fetch(`/page/${route}`, body ? post : {}).catch(() => Promise.reject(new Error(NO_SERVER)));
  const answer = await response.json().catch(() => ({ error: "The server failed. Its terminal says why." }));
  if (!response.ok) throw Object.assign(new Error(answer.message ?? answer.error), { cancelled: answer.cancelled });
  return answer;
}

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
