// Starts the replay page.

byId("outcome").textContent = playback.outcome;
if (document.createElement("canvas").getContext("webgl2")) {
  window.replay = new (playback.review ? ReviewedReplay : Replay)(new Stage(byId("stage"), playback.board, playback.meshes));
  const still = playback.joints || matchMedia("(prefers-reduced-motion: reduce)").matches;
  replay.seek(playback.waitsAt ?? (still ? playback.duration : 0));
  replay.play(!still && playback.waitsAt === undefined);
} else {
  element(byId("stage"), "p", "", "This browser has WebGL 2 turned off, so it can show the commentary but not the pieces.");
  for (const line of playback.lines) element(element(byId("commentary"), "li", line.kind), "button", "", line.text);
}
