// Sends each action to the server, and shows only what the server has saved.
const LEAD_IN = 2;
const LEAD_OUT = 1;
let dialog = null;
let state = null;
// The members so far, while a set is being marked.
let members = null;
let media = null;
let stopAt = Infinity;
let queue = Promise.resolve();
let waiting = 0;
let watching = 0;

const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const act = (kind, more = {}) => exchange({ kind, revision: state.revision, ...more });
const inOrder = new Intl.Collator("en", { numeric: true }).compare;

// "dot 1, 2, 4" for a set of one kind.
function nameOf(ids) {
  const [first = "no object", ...rest] = ids.map((id) => state.labels.get(id) ?? id).sort(inOrder);
  const kind = first.match(/^(.+ )\d+$/)?.[1];
  return [first, ...rest.map((name) => (kind && name.startsWith(kind) ? name.slice(kind.length) : name))].join(", ");
}

// "B2 red button", unless its label says as much.
function captionOf({ id, caption, name }) {
  const label = nameOf([id]);
  return !caption || name || label.includes(caption) ? label : `${label} ${caption}`;
}

// Keys may come faster than replies, so each waits its turn and acts on the state of that time.
function inTurn(step) {
  waiting += 1;
  document.body.ariaBusy = "true";
  queue = queue.then(step).catch((error) => {
    setText("notice", `Your last change was NOT saved. ${error.message}`);
  }).finally(() => {
    waiting -= 1;
    document.body.ariaBusy = String(waiting > 0);
  });
}

async function exchange(action) {
  const options = action ? { method: "POST", body: JSON.stringify(action) } : {};
  const reply = await fetch(`state?opened=${dialog?.opened ?? ""}`, options).catch(() => {
    throw new Error("situref annotate has stopped. Start it again, and open its new link.");
  });
  const told = await reply.json();
  if (!reply.ok) throw new Error(told.error);
  const earlier = !told.dialog && state.current?.edges;
  const marks = told.marks.map(([speaker, first, last, status, referents]) => ({ edges: [speaker, first, last], status, referents }));
  const [speaker, first, last] = told.current ?? [];
  const current = marks.find(({ edges }) => edges[1] === first && edges[2] === last && edges[0] === speaker);
  state = { ...told, marks, current, labels: new Map(told.labels) };
  if (told.dialog) showDialog(told.dialog);
  if (action || !same(earlier, current?.edges)) members = null;
  words.paint(marks, current, nameOf);
  objects.show(dialog, state);
  showProgress();
  showMention();
  if (current && !same(earlier, current.edges)) turnTo(current.edges);
  if (action || told.notice) setText("notice", told.notice);
  clearTimeout(watching);
  if (told.is_learning) watching = setTimeout(() => inTurn(() => exchange()), 1000);
}

function showDialog(opened) {
  dialog = opened;
  document.title = `${dialog.name}: marking mentions`;
  words.show(dialog.turns);
  setText("who", dialog.who);
  byId("dialogs").replaceChildren();
  for (const [name, isFinished, marks, size] of dialog.dialogs) {
    const said = isFinished ? `finished, ${counted(marks, "mention")}` : `${counted(size, "word")}${marks ? ", begun" : ""}`;
    byId("dialogs").append(new Option(`${name} (${said})`, name, false, name === dialog.name));
  }
  listenTo(dialog.video ? "video" : "audio");
}

function listenTo(kind) {
  for (const each of [byId("audio"), byId("video")]) {
    each.pause();
    each.hidden = true;
  }
  media = dialog[kind] ? byId(kind) : null;
  byId("play-key").hidden = !media;
  setText("silent", "");
  if (media) Object.assign(media, { src: dialog[kind], hidden: false });
}

// A paused video shows the moment at which the mention begins.
function turnTo(edges) {
  words.reveal(edges);
  if (media?.paused) media.currentTime = words.wordsOf(edges)[0].start;
}

function play() {
  if (!media) return;
  if (!media.paused) return media.pause();
  const own = state.current && words.wordsOf(state.current.edges);
  if (own) media.currentTime = Math.max(0, own[0].start - LEAD_IN);
  stopAt = own ? own.at(-1).end + LEAD_OUT : Infinity;
  return media.play().catch(() => {});
}

function showProgress() {
  const left = state.marks.filter(({ status }) => status === "proposed").length;
  byId("left").textContent = `Here: ${state.marks.length - left} marked, ${left} to decide`;
  Object.assign(byId("progress"), { max: dialog.dialogs.length, value: dialog.dialogs.length - state.dialogs_left });
  byId("corpus-left").textContent = `Left: ${counted(state.dialogs_left, "dialog")}, ${counted(state.words_left, "word")}`;
  const learned = state.learned_from ? `Learned from ${counted(state.learned_from, "dialog")}` : "Proposals by rule";
  byId("learned").textContent = state.is_learning ? "Learning…" : state.learned_from === null ? "" : learned;
  byId("undo").disabled = !state.can_undo;
  byId("finish-text").textContent = state.is_finished ? "Reopen" : "Finish dialog";
  byId("finish").classList.toggle("primary", !left && !state.is_finished && state.marks.length > 0);
}

function showMention() {
  const { current, options } = state;
  const kind = current?.status === "proposed" ? (dialog.is_comparing ? "A difference" : "What does this refer to?") : `Marked: ${current?.status}`;
  byId("heading").textContent = members ? "Pick each member, then press Enter" : current ? kind : state.is_finished ? "This dialog is finished" : "Nothing to decide";
  const advice = state.is_finished ? "Click a mention to change it." : "Read on, and click or select any mention that is missing. Then finish the dialog.";
  byId("phrase").textContent = current ? words.textOf(current.edges) : advice;
  byId("phrase").classList.toggle("idle", !current);
  byId("others").replaceChildren(...state.others.map(([who, edges, ids]) =>
    html("li", {}, [html("strong", {}, [`${who}: `]), edges ? `“${words.textOf(edges)}”, ${nameOf(ids)}` : "no mention"])));
  const chosen = members ?? current?.referents;
  byId("options").replaceChildren(...options.map((ids, index) => {
    const thing = ids.length === 1 && state.things.find(({ id }) => id === ids[0]);
    const isChosen = members ? ids.length > 0 && ids.every((id) => members.includes(id)) : same(ids, chosen);
    const button = html("button", { type: "button", "aria-pressed": isChosen },
      [html("kbd", {}, [index + 1]), thing?.image ? html("img", { src: thing.image, alt: "" }) : "", thing ? captionOf(thing) : nameOf(ids)]);
    button.addEventListener("click", (event) => inTurn(() => choose(ids, event.shiftKey)));
    button.addEventListener("mouseenter", () => objects.highlight(ids));
    button.addEventListener("mouseleave", () => objects.highlight(chosen ?? []));
    return button;
  }));
  for (const button of byId("actions").children) button.disabled = !current;
  byId("accept").disabled = !chosen;
  byId("set").setAttribute("aria-pressed", Boolean(members));
  objects.highlight(chosen ?? []);
}

function choose(ids, isMember) {
  if (!ids) return null;
  if (!state.current || !(members || isMember)) return act("confirm", { referents: ids });
  const own = members ?? [];
  members = ids.every((id) => own.includes(id)) ? own.filter((id) => !ids.includes(id)) : [...new Set([...own, ...ids])];
  return showMention();
}

function accept() {
  const ids = members?.length ? members : !members && state.current?.referents;
  return ids ? act("confirm", { referents: ids }) : state.current && setText("notice", "First pick what it refers to, or add a new object.");
}

// A set begins with the proposed one, of which often only a member is wrong.
function toggleSet() {
  const proposed = state.current?.referents ?? [];
  members = members || !state.current ? null : proposed.length > 1 ? proposed : [];
  showMention();
}

function step(direction) {
  const at = state.marks.indexOf(state.current);
  const mark = at < 0 ? state.marks.at(Math.min(0, direction)) : state.marks[at + direction];
  return mark && act("go", { edges: mark.edges });
}

function nudge(direction, movesStart) {
  if (!state.current) return null;
  const [speaker, first, last] = state.current.edges;
  const edge = (movesStart ? first : last) + direction;
  const edges = movesStart ? [speaker, edge, Math.max(edge, last)] : [speaker, Math.min(edge, first), edge];
  return edge >= 0 && edge < words.count(speaker) && act("move", { edges });
}

// A click goes to the innermost mark on a word, or else makes one.
function clickWord(word, movesEdge) {
  const [speaker, at] = word;
  const [own, first, last] = state.current?.edges ?? [];
  if (movesEdge && own === speaker) return act("move", { edges: at - first < last - at ? [own, at, last] : [own, first, at] });
  const mark = state.marks.findLast(({ edges }) => edges[0] === speaker && edges[1] <= at && at <= edges[2]);
  return mark ? act("go", { edges: mark.edges }) : act("click", { edges: word });
}

function addMention() {
  const [speaker, , last] = state.current?.edges ?? [dialog.turns[0][0], 0, -1];
  const at = Math.min(last + 1, words.count(speaker) - 1);
  return act("select", { edges: [speaker, at, at] });
}

function askForObject() {
  if (!state.current) return;
  byId("adding").querySelector("form").reset();
  byId("everywhere").checked = dialog.shares_objects;
  byId("adding").showModal();
}

const words = createWords({
  onClick: (word, movesEdge) => inTurn(() => clickWord(word, movesEdge)),
  onSelect: (edges) => inTurn(() => act("select", { edges })),
});
const objects = createObjects((id, isMember) => inTurn(() => choose([id], isMember)), captionOf);

const buttons = {
  accept,
  reject: () => act("reject"),
  set: toggleSet,
  nothing: () => act("confirm", { referents: [] }),
  add: askForObject,
  undo: () => act("undo"),
  finish: () => act(state.is_finished ? "reopen" : "finish"),
};
const keys = {
  enter: accept, x: buttons.reject, delete: buttons.reject, s: toggleSet, 0: buttons.nothing,
  o: askForObject, z: buttons.undo, f: buttons.finish, a: addMention, " ": play,
  escape: () => members && toggleSet(),
  "/": () => byId("search")?.focus(),
  arrowup: () => step(-1),
  arrowdown: () => step(1),
  arrowleft: (event) => nudge(-1, event.shiftKey),
  arrowright: (event) => nudge(1, event.shiftKey),
};
for (let digit = 1; digit <= 9; digit += 1) keys[digit] = () => choose(state.options[digit - 1]);
for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", () => inTurn(action));

// After a click the keys must work again, and not press what was clicked.
document.addEventListener("click", (event) => {
  if (event.detail && !event.target.closest("input, select, dialog")) document.activeElement.blur();
});
document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const isOwn = event.target.closest("input, select, dialog, audio, video") || event.defaultPrevented
    || (["enter", " "].includes(key) && event.target.closest("button, summary"));
  const isBrowsers = event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z");
  if (isOwn || isBrowsers || !Object.hasOwn(keys, key)) return;
  event.preventDefault();
  // A key that is held down must not accept what nobody has seen.
  if (!event.repeat || (key.startsWith("arrow") && !waiting)) inTurn(() => keys[key](event));
});
byId("dialogs").addEventListener("change", ({ target }) => {
  const name = target.value;
  target.blur();
  inTurn(() => act("open", { dialog: name }));
});
byId("adding").addEventListener("submit", ({ submitter }) => {
  const [category, name, everywhere] = [byId("category").value, byId("name").value, byId("everywhere").checked];
  if (submitter.value) inTurn(() => act("add", { category, name, everywhere, referents: members ?? [] }));
});
byId("adding").addEventListener("close", () => document.activeElement.blur());
for (const each of [byId("audio"), byId("video")]) {
  each.addEventListener("timeupdate", () => {
    words.markSpoken(each.paused ? -1 : each.currentTime);
    if (each.currentTime >= stopAt) each.pause();
  });
  each.addEventListener("pause", () => { stopAt = Infinity; });
  each.addEventListener("error", () => {
    if (each === byId("video")) listenTo("audio");
    setText("silent", `The ${each.id} cannot be played. The terminal may say why.`);
  });
}
inTurn(() => exchange());
