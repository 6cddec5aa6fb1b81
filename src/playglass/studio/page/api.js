// Talk to the server, and show what it says.

export const $ = (selector) => document.querySelector(selector);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];

export function element(tag, text = "", properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

export function say(text, ok = true) {
  Object.assign($("#message"), { textContent: text, hidden: !text, className: ok ? "good" : "bad" });
}

// Resolves to the server's reply, or to null after showing why there is none.
export async function post(path, body = {}) {
  const options = body instanceof Blob
    ? { body }
    : { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  try {
    const reply = await (await fetch(path, { method: "POST", ...options })).json();
    if (!reply.error) return reply;
    say(reply.error, false);
  } catch {
    say("The studio did not answer. Its terminal may say why.", false);
  }
  return null;
}

const drawn = new WeakMap();

// Rebuild a node only when its data change, so that a click on it is never lost.
export function fill(node, data, build) {
  const key = JSON.stringify(data);
  if (drawn.get(node) === key) return;
  drawn.set(node, key);
  node.replaceChildren(...build(data));
}
