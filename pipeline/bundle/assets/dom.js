const byId = (id) => document.getElementById(id);

// An entry of the language's texts.toml, with its placeholders filled.
function say(name, values = {}) {
  const text = (values.count === 1 && texts[`${name}_one`]) || texts[name];
  return text.replace(/\{(\w+)\}/g, (_, placeholder) => values[placeholder]);
}

// All that comes from a corpus enters the page as text nodes, never as markup.
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children) node.append(child);
  return node;
}

const html = (tag, attributes = {}, children = []) =>
  filled(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, children = []) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// For what cannot be a <button>, such as a part of a drawing.
function asButton(node, label, action) {
  node.addEventListener("click", action);
  node.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    if (!event.repeat) action();
  });
  return filled(node, { role: "button", tabindex: 0, "aria-label": label }, []);
}

// Gives a picture the promise `arrival`, which says whether it could be loaded.
function loading(picture) {
  picture.arrival = new Promise((settle) => {
    picture.addEventListener("load", () => settle(true));
    picture.addEventListener("error", () => settle(false));
  });
  return picture;
}

// An object's short name on the page. Its ID may be long, or a bare number.
const labelOf = (dialog, id) => (Object.hasOwn(dialog.labels, id) ? dialog.labels[id] : id);

// Corpora part marks and clitics from their words.
const isSpaced = (before, after) =>
  !/^([.,;:!?…)\]%]+|['’](s|re|m|ve|ll|d)|n['’]t)$/i.test(after) && !/^[([]$/.test(before);
const spaced = (text) => text.split(" ")
  .reduce((line, word, at, all) => line + (isSpaced(all[at - 1], word) ? " " : "") + word);

function setText(id, text) {
  byId(id).textContent = text;
  byId(id).hidden = !text;
}
