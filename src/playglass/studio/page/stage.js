// The picture: input goes to a running game, and marks a place on a paused one.

import { $, post } from "./api.js";

export const stage = { live: false, shots: [], wanted: null, shown: null, box: null, onClick() {} };
const screen = $("#screen");
const held = new Set();
let pointer = null;
let dragging = false;
let sending = Promise.resolve();
let waiting = 0;

function send() {
  const body = { codes: [...held], pointer };
  waiting += 1;
  sending = sending.then(() => post("input", body)).then(() => { waiting -= 1; });
}

function place(event) {
  const { left, top, width, height } = $("#picture").getBoundingClientRect();
  const share = (value) => Math.min(1, Math.max(0, value || 0));
  return [share((event.clientX - left) / width), share((event.clientY - top) / height)];
}

export function mark(box) {
  stage.box = box;
  $("#box").hidden = !box;
  if (!box) return;
  const [x, y, x2, y2] = box.map((share) => 100 * share);
  Object.assign($("#box").style, {
    left: `${Math.min(x, x2)}%`, top: `${Math.min(y, y2)}%`,
    width: `${Math.abs(x2 - x)}%`, height: `${Math.abs(y2 - y)}%`,
  });
}

export async function pause(paused) {
  held.clear();
  send();
  if (!paused) {
    stage.wanted = null;
    mark(null);
    screen.focus();
  }
  await post("pause", { paused });
}

function seek(index) {
  stage.wanted = stage.shots[Math.min(stage.shots.length - 1, Math.max(0, index))] ?? null;
  if (stage.live) pause(true);
}

function onKey(event) {
  if (!stage.live || event.code === "F8") return;
  event.preventDefault();
  if (event.repeat) return;
  held[event.type === "keydown" ? "add" : "delete"](event.code);
  send();
}

function onButton(event) {
  const down = event.type === "pointerdown";
  if (down) screen.setPointerCapture(event.pointerId);
  pointer = place(event);
  if (stage.live) {
    held[down ? "add" : "delete"](`Mouse${event.button}`);
    send();
  } else if (down) {
    dragging = true;
    mark([...pointer, ...pointer]);
  } else if (dragging) {
    dragging = false;
    stage.onClick();
  }
}

screen.onkeydown = screen.onkeyup = onKey;
screen.onpointerdown = screen.onpointerup = onButton;
screen.onpointermove = (event) => {
  pointer = place(event);
  if (dragging) mark([...stage.box.slice(0, 2), ...pointer]);
  else if (stage.live && !waiting && document.activeElement === screen) send();
};
screen.oncontextmenu = (event) => event.preventDefault();
screen.onblur = () => { held.clear(); send(); };
addEventListener("keydown", (event) => event.code === "F8" && pause(stage.live));
$("#pause").onclick = () => pause(stage.live);
$("#history").oninput = (event) => seek(Number(event.target.value));
$("#back").onclick = () => seek(stage.shots.indexOf(stage.wanted ?? stage.shown) - 1);
$("#forward").onclick = () => seek(stage.shots.indexOf(stage.wanted ?? stage.shown) + 1);

export function showStage(view) {
  const { running, paused, trouble } = view.stage;
  Object.assign(stage, { live: running && !paused, shots: view.shots, shown: view.shot ?? null });
  if (view.sight) $("#picture").src = view.sight.picture;
  $("#picture").hidden = view.shot === undefined;
  screen.dataset.shot = view.shot ?? "";
  screen.classList.toggle("live", stage.live);
  Object.assign($("#pause"), { textContent: stage.live ? "Pause" : "Play", disabled: !running });
  for (const id of ["#back", "#forward", "#history"]) $(id).disabled = view.shots.length < 2;
  Object.assign($("#history"), { max: view.shots.length - 1, value: view.shots.indexOf(stage.wanted ?? view.shot) });
  const notes = running
    ? [paused ? "Paused. Click or drag on the picture." : "Click the picture to play. F8 pauses.", "Starting the game..."]
    : ["The game is not running. You can still point at these frames.", "Nothing to show yet. Start a game, or load screenshots."];
  Object.assign($("#stage-note"), { textContent: trouble || notes[view.shots.length ? 0 : 1], className: trouble ? "bad" : "hint" });
}
