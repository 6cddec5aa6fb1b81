// The forms, and the loop that shows whatever the server has. All decisions are made there.

import { $, all, element, fill, post, say } from "./api.js";
import { showFile } from "./file.js";
import { mark, pause, showStage, stage } from "./stage.js";

let tab = "game";
let sight = { objects: {}, readings: {}, unlearned: {}, screen: null };

for (const button of all("[data-tab]")) {
  button.onclick = () => {
    tab = button.dataset.tab;
    for (const each of all("[data-tab]")) each.ariaCurrent = each === button ? "true" : null;
    for (const panel of all("[data-panel]")) panel.hidden = panel.dataset.panel !== tab;
    say("");
    mark(null);
  };
}

function showFields(form) {
  for (const label of all("[data-for]", form)) {
    label.hidden = label.control.disabled = !label.dataset.for.split(" ").includes(form.elements.kind.value);
  }
}

async function submit(form) {
  const path = form.dataset.post;
  const fields = Object.fromEntries([...new FormData(form)].filter(([, value]) => value !== ""));
  const marked = path.startsWith("form/") ? { shot: stage.shown, box: stage.box } : {};
  say("");
  const reply = await post(path, { ...fields, ...marked });
  if (!reply) return;
  say(reply.answer ?? "");
  mark(null);
  for (const input of all("[data-clear]", form)) input.value = "";
  if (form.elements.player) form.elements.player.checked = false;
  if (["start", "attach", "leave"].includes(path)) pause(false);
}

for (const form of all("form")) {
  form.onsubmit = (event) => { event.preventDefault(); submit(form); };
  form.onchange = () => showFields(form);
  showFields(form);
}
stage.onClick = () => tab === "objects" && submit($("#object-form"));
$("#end-recording").onclick = () => post("leave", { screen: null });
$("#stop-job").onclick = () => post("stop");
$("#list-windows").onclick = async () => {
  const titles = (await post("windows"))?.answer ?? [];
  $("[name=title]").replaceChildren(...titles.map((title) => new Option(title, title)));
};
$("#screenshots").onchange = async ({ target }) => {
  say("");
  for (const file of target.files) await post(`screenshot?name=${encodeURIComponent(file.name)}`, file);
  stage.wanted = null;
  target.value = "";
};

const figure = (value) => (value === null ? "unreadable" : String(Number(value.toFixed(3))));

function note(section, name) {
  if (section === "objects" && name in sight.objects) return `${sight.objects[name]} in this frame`;
  if (section === "screens") return sight.screen === name ? "showing" : "";
  if (section !== "readings" || !(name in sight.readings)) return "";
  const unlearned = sight.unlearned[name] ?? [];
  return figure(sight.readings[name]) + (unlearned.length ? `; not yet taught: ${unlearned.join(" ")}` : "");
}

function showEntries(entries) {
  for (const list of all("[data-list]")) {
    const section = list.dataset.list;
    fill(list, entries[section], (names) => names.map((name) => {
      const item = element("li");
      const onclick = async () => {
        const reply = await post("form/remove", { section, name });
        if (reply) say(reply.answer);
      };
      item.append(element("b", name), element("span"), element("button", "×", { ariaLabel: `Remove ${name}`, onclick }));
      return item;
    }));
    all("span", list).forEach((span, i) => { span.textContent = note(section, entries[section][i]); });
  }
  for (const select of all("[data-options]")) {
    fill(select, entries[select.dataset.options], (names) => names.map((name) => new Option(name)));
  }
}

function showLive({ life, shot, stage: { running, paused } }) {
  const pairs = (table, show) => Object.entries(table).map(([name, value]) => `${name} ${show(value)}`).join(", ");
  const rows = shot === undefined ? {} : {
    Objects: pairs(sight.objects, (count) => `×${count}`),
    Numbers: pairs(sight.readings, figure),
    Screen: sight.screen,
    Life: running && !paused && (life.playing ? "in play" : "not in play"),
    Reward: running && Object.keys(life.terms).length && `${figure(life.reward)} this step; so far ${pairs(life.terms, figure)}`,
    "Episode over": life.ended && `#${life.lives} ended by ${life.ended}`,
  };
  fill($("#live"), Object.entries(rows).filter(([, text]) => text), (shown) =>
    shown.flatMap(([name, text]) => [element("dt", name), element("dd", text)]));
}

function showJob(job) {
  $("#job").hidden = !job;
  if (!job) return;
  const bar = $("#job progress");
  bar.hidden = $("#stop-job").hidden = !job.running;
  if (job.share === undefined) bar.removeAttribute("value");
  else bar.value = job.share;
  Object.assign($("#job-text"), { textContent: job.text, className: job.running ? "" : job.ok ? "good" : "bad" });
  $("#report").hidden = !job.report;
  fill($("#checks"), job.checks, (checks) => checks.map(({ name, ok, detail }) => {
    const item = element("li");
    item.append(element("b", `${ok ? "✓" : "✗"} ${name} `, { className: ok ? "good" : "bad" }), detail);
    return item;
  }));
}

function showRecording(recording) {
  $("#end-recording").hidden = !recording;
  $("#recording").textContent = recording
    ? `Recording: press and click as you would. So far: ${JSON.stringify(recording.steps)}`
    : "It ends by itself once the screen has gone.";
}

let seen = "";
for (;;) {
  const started = performance.now();
  try {
    const query = new URLSearchParams({ seen, ...(stage.wanted === null ? {} : { shot: stage.wanted }) });
    const view = (await (await fetch(`view?${query}`)).json()).answer;
    seen = view.seen ?? "";
    sight = view.sight ?? sight;
    showStage(view);
    showFile(view);
    showEntries(view.entries);
    showLive(view);
    showJob(view.job);
    showRecording(view.recording);
  } catch {
    Object.assign($("#stage-note"), { textContent: "The studio has stopped. Your profile is saved.", className: "bad" });
    stage.live = false;
  }
  await new Promise((done) => { setTimeout(done, started + (stage.live ? 33 : 100) - performance.now()); });
}
