// The judge's way through the study: instructions, practice, trials, and the end.
const study = JSON.parse(byId("situref-data").textContent);
const { trials } = study;
const store = window.siturefStore || localStore(`situref:${study.key}:${study.judge}`);
const PRACTICE = -1;
const hasRecordings = study.dialogs.some(isRecorded);
if (hasRecordings) practice.dialog.audio = practiceSound;
// Nobody reads an item this fast, so a choice within it was meant for the item before.
const SETTLE_MS = 250;

let saved = { about: {}, answers: {} };
let position = PRACTICE;
let practiceChoice = null;
let saving = false;
let settling = null;
// The item that was on the screen when a review was left.
let reviewed = 0;
let isReviewing = false;
// Time spent and times played since a trial was last answered, by its position.
const effort = new Map();
let watchingSince = null;

const mediaTrouble = {
  video: say("alert.no_video"),
  all: say(store.hosted ? "alert.not_loaded" : "alert.not_opened"),
};

// It calls `choose` with a choice. It can `show` a trial and `mark` its choice, and has its `keys`.
const question = createQuestion(choose);
const scene = createScene(study.field_of_view);
const transcript = createTranscript(study.names, (time) => player.seekTo(time));
const player = createPlayer({
  onTime(time, isPlaying) {
    transcript.follow(isPlaying ? time : null);
    scene.follow(time);
  },
  onHeard() {
    effort.get(position).plays += 1;
    showAnswerState();
  },
  onItemEnd: () => transcript.returnToGap(),
  onTrouble: (lost) => setText("error", mediaTrouble[lost] || ""),
});

const isOpen = ({ trial }) => !saved.answers[trial];
const countOpen = () => trials.filter(isOpen).length;
const onTrial = () => !byId("trial").hidden;
const itemList = createItemList(trials, goTo);
const ending = createEnding(study, store, () => saved, countOpen);

// Where the judge is, which holds until an answer is given somewhere else.
const bookmarkName = () => `situref-position:${study.key}:${study.judge}:${saved.place ?? ""}`;

function lastAnswered() {
  const time = (answer) => answer.chosen_at || Date.parse(answer.answered_at);
  return Object.values(saved.answers).sort((a, b) => time(a) - time(b)).at(-1);
}

function keepBookmark(at) {
  writeStored(bookmarkName(), { at, reviewed, isReviewing, after: lastAnswered()?.answered_at ?? "" });
}

function mayAnswer() {
  if (position === PRACTICE) return true;
  const trial = trials[position];
  const mustPlay = isRecorded(study.dialogs[trial.dialog]) && isOpen(trial);
  return !mustPlay || effort.get(position).plays > 0;
}

// Time counts only while a trial is on the screen.
function lapWatch() {
  const now = performance.now();
  if (watchingSince !== null) effort.get(position).seconds += (now - watchingSince) / 1000;
  watchingSince = onTrial() && !document.hidden ? now : null;
}

function showScreen(id) {
  lapWatch();
  player.stop();
  setText("error", "");
  setText("downloaded", "");
  for (const screen of document.querySelectorAll("main")) screen.hidden = screen.id !== id;
  lapWatch();
  byId(id).querySelector("h1").focus();
}

function showProgress() {
  const answered = trials.length - countOpen();
  byId("unsaved").hidden = !store.failing;
  byId("kept").hidden = Boolean(store.failing);
  byId("progress").max = trials.length;
  byId("progress").value = answered;
  byId("progress-text").textContent = say("header.progress", { answered, total: trials.length });
}

function showAnswerState() {
  const practising = position === PRACTICE;
  const choice = practising ? practiceChoice : saved.answers[trials[position].trial]?.choice;
  question.mark(choice, saving || Boolean(settling) || !mayAnswer());
  let hint = choice ? say("hint.answered") : say("hint.choose");
  if (!mayAnswer()) hint = say("hint.play_first");
  if (saving) hint = say("hint.saving");
  if (practising && choice) hint = say("hint.practised");
  else if (practising) hint = say(isRecorded(practice.dialog) ? "hint.practice_played" : "hint.practice_read");
  byId("hint").textContent = hint;
  byId("hint").classList.remove("urgent");
  byId("replay").textContent = effort.get(position)?.plays ? say("player.replay_item") : say("player.play_item");
  byId("next").textContent = practising ? say("trial.begin") : choice ? say("trial.next") : say("trial.skip");
  byId("next").className = practising && choice ? "primary" : "quiet";
}

function showTrial(next) {
  lapWatch();
  position = next;
  if (isReviewing) reviewed = Math.max(0, next);
  keepBookmark(next);
  if (!effort.has(next)) effort.set(next, { seconds: 0, plays: 0 });
  const practising = next === PRACTICE;
  const trial = practising ? practice.trial : trials[next];
  const dialog = practising ? practice.dialog : study.dialogs[trial.dialog];
  const previous = trials[next - 1];
  const continues = previous && previous.dialog === trial.dialog;
  byId("question").textContent =
    say(practising ? "trial.practice_question" : "trial.question", { number: next + 1 });
  showScreen("trial");
  byId("trial").dataset.trial = trial.trial;
  byId("dialog-name").textContent =
    practising ? dialog.name : say("trial.dialog", { number: trial.dialog + 1, total: study.dialogs.length });
  setText("activity", practising ? "" : study.activity);
  question.show(trial);
  showAnswerState();
  scene.show(dialog, practising ? practice.things : study.scenes[trial.scene], trial);
  player.show(dialog, trial, continues ? previous.end : 0);
  transcript.show(dialog, trial);
}

function showEnd() {
  isReviewing = false;
  keepBookmark(trials.length);
  showScreen("finished");
  ending.show();
}

function labelStart() {
  const begun = position !== PRACTICE || !trials.every(isOpen);
  byId("start").textContent = begun ? say("welcome.continue") : say("welcome.practise");
}

function showWelcome() {
  labelStart();
  showScreen("welcome");
}

function goTo(next) {
  if (saving) return;
  if (next < PRACTICE) showWelcome();
  else if (next >= trials.length) showEnd();
  else showTrial(next);
}

function goToOpen(from) {
  const next = trials.findIndex((trial, index) => index >= from && isOpen(trial));
  goTo(next < 0 ? trials.length : next);
}

// Runs one save, during which the page stands still. Says whether it succeeded.
async function whileSaving(save) {
  saving = true;
  showAnswerState();
  try {
    await save();
    return true;
  } catch (error) {
    setText("error", error.message);
    return false;
  } finally {
    saving = false;
    showProgress();
    showAnswerState();
  }
}

async function choose(choice) {
  if (saving || settling) return;
  if (!mayAnswer()) return byId("hint").classList.add("urgent");
  if (position === PRACTICE) {
    practiceChoice = choice;
    showAnswerState();
    return byId("next").focus();
  }
  lapWatch();
  const { trial } = trials[position];
  const before = saved.answers[trial];
  const { seconds, plays } = effort.get(position);
  const answer = {
    trial,
    choice,
    seconds: Math.round(((before?.seconds || 0) + seconds) * 100) / 100,
    plays: (before?.plays || 0) + plays,
    answered_at: new Date().toISOString(),
  };
  if (!(await whileSaving(() => store.saveAnswer(answer)))) return;
  saved.answers[trial] = answer;
  lapWatch();
  effort.set(position, { seconds: 0, plays: 0 });
  settling = setTimeout(() => {
    settling = null;
    showAnswerState();
  }, SETTLE_MS);
  showProgress();
  // Someone who changes an answer is going through their answers, and stays among them.
  if (before) goTo(position + 1);
  else goToOpen(position + 1);
  player.playItem();
}

const replyFields = () =>
  [...byId("questions").querySelectorAll("input")].map((input, index) => [study.questions[index], input]);

// What is being typed stays.
function showReplies() {
  for (const [asked, input] of replyFields()) {
    const isTouched = input.value !== input.defaultValue;
    input.defaultValue = Object.hasOwn(saved.about, asked) ? saved.about[asked] : "";
    if (!isTouched) input.value = input.defaultValue;
  }
}

async function begin(event) {
  event.preventDefault();
  if (saving) return;
  // Only what was changed here, since another device may have given the rest.
  const changed = replyFields().filter(([, input]) => input.value !== input.defaultValue);
  const replies = Object.fromEntries(changed.map(([asked, input]) => [asked, input.value.trim()]));
  if (changed.length && !(await whileSaving(() => store.saveAbout(replies)))) return;
  for (const [, input] of changed) input.defaultValue = input.value;
  if (position !== PRACTICE || trials.every(isOpen)) goTo(position);
  else resume();
}

function resume() {
  const last = lastAnswered();
  const bookmark = readStored(bookmarkName());
  reviewed = bookmark.reviewed ?? 0;
  if (bookmark.after === (last?.answered_at ?? "") && bookmark.at >= 0) {
    ({ isReviewing } = bookmark);
    goTo(bookmark.at);
  } else if (last) goToOpen(trials.findIndex(({ trial }) => trial === last.trial) + 1);
  else showWelcome();
}

function review() {
  isReviewing = true;
  goTo(reviewed < trials.length - 1 ? reviewed : 0);
}

// The page never moves by itself: the next key would answer an item unseen.
function catchUp() {
  showProgress();
  showReplies();
  showAnswerState();
  if (!byId("finished").hidden) ending.show();
  if (!byId("welcome").hidden) labelStart();
}

const shortcuts = new Map([
  ...question.keys,
  ["r", player.playItem],
  [" ", player.toggle],
  ["arrowleft", () => goTo(position - 1)],
  ["arrowright", () => goTo(position + 1)],
]);

function onKey(event) {
  const action = shortcuts.get(event.key?.toLowerCase());
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  const taken = event.defaultPrevented || (event.key === " " && event.target.closest("button"));
  if (!action || modified || taken || !onTrial() || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  // A key that is held down must not answer one trial after another.
  if (!event.repeat) action();
}

function fillWelcome() {
  byId("simulated").hidden = !study.simulated;
  for (const count of document.querySelectorAll(".trial-count")) count.textContent = trials.length;
  byId("send-back").hidden = Boolean(store.hosted);
  setText("about-dialogs", study.activity);
  setText("own-instructions", study.instructions);
  const simulated = study.simulated ? say("welcome.simulated") : "";
  setText("credit", `${simulated} ${study.credit}`.trim());
  for (const part of document.querySelectorAll(hasRecordings ? ".for-read" : ".for-played")) {
    part.hidden = true;
  }
  byId("questions").hidden = !study.questions.length;
  for (const asked of study.questions) {
    const input = html("input", { type: "text", maxlength: 200, autocomplete: "off" });
    byId("questions").append(html("label", {}, [asked, input]));
  }
  showReplies();
}

function listen() {
  const clicks = {
    help: () => saving || showWelcome(),
    download: ending.download,
    "download-all": ending.download,
    "show-items": () => saving || itemList.show(isOpen, onTrial() ? position : null),
    back: () => goTo(position - 1),
    next: () => goTo(position + 1),
    resume: () => goToOpen(0),
    review,
    "finish-again": showEnd,
  };
  for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);
  byId("about").addEventListener("submit", begin);
  document.addEventListener("keydown", onKey);
  document.addEventListener("visibilitychange", lapWatch);
}

store.load().then((loaded) => {
  saved = loaded;
  fillWelcome();
  listen();
  showProgress();
  store.onChange = catchUp;
  resume();
}).catch((error) => setText("error", error.message));
