// An optional chime when a site begins to warn or the banner rises. The choice
// is kept in this browser.
"use strict";

(() => {
  const KEY = "callvault-sound";
  const REST_MS = 10000; // at least, between chimes

  const button = document.getElementById("sound");
  const wanted = () => localStorage.getItem(KEY) === "on";
  const alarms = () => new Set([...document.querySelectorAll(".tile.over, #trust-banner:not([hidden])")].map((el) => el.id));

  let audio = null;
  let known = alarms();
  let chimedAt = -Infinity;

  function chime() {
    for (const [i, hertz] of [660, 880].entries()) {
      const at = audio.currentTime + i * 0.18;
      const tone = new OscillatorNode(audio, { frequency: hertz });
      const level = new GainNode(audio, { gain: 0 });
      level.gain.setValueAtTime(0, at).linearRampToValueAtTime(0.25, at + 0.02).exponentialRampToValueAtTime(0.001, at + 0.7);
      tone.connect(level).connect(audio.destination);
      tone.start(at);
      tone.stop(at + 0.7);
    }
  }

  // A browser keeps a page silent until someone has clicked or typed in it, and the button says so.
  function show() {
    button.textContent = !wanted() ? "Sound off" : audio?.state === "running" ? "Sound on" : "Sound on: click to allow";
  }

  function wake() {
    if (wanted()) {
      audio ??= Object.assign(new AudioContext(), { onstatechange: show });
      audio.resume();
    }
    show();
  }

  function listen() {
    const now = alarms();
    const fresh = [...now].some((id) => !known.has(id));
    known = now;
    if (!fresh || !wanted() || audio?.state !== "running" || performance.now() - chimedAt < REST_MS) return;
    chimedAt = performance.now();
    chime();
  }

  button.onclick = () => {
    const silent = !wanted() || audio?.state !== "running";
    localStorage.setItem(KEY, silent ? "on" : "off");
    wake();
    if (silent) chime();
  };
  for (const type of ["click", "keydown"]) addEventListener(type, (event) => event.target !== button && wake());
  addEventListener("storage", wake);
  document.addEventListener("board:updated", listen);
  setInterval(listen, 1000); // The page raises the banner itself when updates stop.
  button.hidden = false;
  wake();
})();
