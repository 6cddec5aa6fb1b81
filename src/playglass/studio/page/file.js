// The TOML beside the picture.

import { $, element, fill, post } from "./api.js";

const text = $("#text");
let version = null;
let typing = false;
let problem = null;

function setTyping(value) {
  typing = value;
  $("#save").disabled = $("#revert").disabled = !value;
}

function numberLines() {
  const line = typing ? null : problem?.line;
  fill($("#lines"), [text.value.split("\n").length, line], ([count]) =>
    Array.from({ length: count }, (_, i) => [element(i + 1 === line ? "mark" : "span", i + 1), "\n"]).flat());
  $("#lines").scrollTop = text.scrollTop;
}

text.oninput = () => setTyping(true);
text.onscroll = numberLines;
$("#save").onclick = async () => (await post("text", { text: text.value, version })) && setTyping(false);
$("#revert").onclick = () => { setTyping(false); version = null; };
$("#undo").onclick = () => post("undo");

export function showFile(view) {
  problem = view.problem;
  Object.assign($("#path"), { textContent: view.file.path.split(/[\\/]/).pop(), title: view.file.path });
  if (!typing && version !== view.file.version) {
    version = view.file.version;
    text.value = view.file.text;
    if (problem?.line) text.scrollTop = 18 * (problem.line - 5);
    if (view.command) $("[name=command]").value = view.command;
  }
  const where = problem?.line ? `Line ${problem.line}: ` : "";
  Object.assign($("#problem"), { hidden: !problem, textContent: problem ? where + problem.message : "" });
  numberLines();
}
