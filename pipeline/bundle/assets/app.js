// The judge's way through the study: instructions, practice, trials, and the end.
const study = JSON.parse(byId("situref-data").textContent);
const { trials } = study;
const thingsOf = (trial) => study.scenes[trial.scene].map((number) => study.things[number]);
const store = window.siturefStore || localStore(`situref:${study.key}:${study.judge}`);
const PRACTICE = -1;
const hasRecordings = study.dialogs.some(isRecorded);
if (hasRecordings) practice.dialog.audio = practiceSound;
// Nobody reads an item this fast, so a choice within it was meant for the item before.
const SETTLE_MS = 250;

let saved = { about: {}, answers: {} };
let position = PRACTICE;
let practiceChoice = null;
let answeredHere = null;
let saving = false;
let lacksPictures = false;
let settling = null;
// The item that was on the screen when a review was left.
let reviewed = 0;
let isReviewing = false;
// By position: time spent and times played since a trial was last answered, and any interruption.
const effort = new Map();
let watchingSince = null;

// Android hands a browser one file, without the folder around it.
const isCutOff = !store.hosted && (location.protocol === "content:" || /Android|iPhone|iPad/.test(navigator.userAgent));
const mediaTrouble = {
  video: say("alert.no_video"),
  all: say(store.hosted ? "alert.not_loaded" : isCutOff ? "alert.phone" : "alert.not_opened"),
  pictures: say(isCutOff ? "alert.phone" : "alert.no_pictures"),
};

const scene = createScene(study.field_of_view);
const transcript = createTranscript(study.names, (time) => player.seekTo(time));
const player = createPlayer({
  onTime(time, isPlaying) {
    transcript.follow(isPlaying ? time : null);
    scene.follow(time);
  },
  onHeard() {
    effort.get(position).plays += 1;
    question.onHeard?.();
    showAnswerState();
  },
  onItemEnd: () => transcript.returnToGap(),
  onTrouble: (lost) => setText("error", mediaTrouble[lost] || ""),
});
// A question can `show` a trial and `mark` its choice, has its `keys`, and calls `choose`. It may
// have a `hint` of its own, say that it `isWaiting`, and act once the gap `onHeard` was played.
const question = createQuestion({ study, scene, transcript, player, choose, update: showAnswerState });

const isOpen = ({ trial }) => !saved.answers[trial];
const countOpen = () => trials.filter(isOpen).length;
const onTrial = () => !byId("trial").hidden;
const itemList = createItemList(trials, goTo);
const ending = createEnding(study, store, () => saved, countOpen, typedReplies);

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
  if (lacksPictures || question.isWaiting?.()) return false;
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
  if (onTrial() && document.hidden) effort.get(position).isInterrupted = true;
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
  if (!mayAnswer() && !lacksPictures) hint = say("hint.play_first");
  if (saving) hint = say("hint.saving");
  if (practising && choice) hint = say("hint.practised");
  else if (practising) hint = say(isRecorded(practice.dialog) ? "hint.practice_played" : "hint.practice_read");
  byId("hint").textContent = (!saving && question.hint?.(choice)) || hint;
  byId("hint").classList.remove("urgent");
  byId("replay").textContent = effort.get(position)?.plays ? say("player.replay_item") : say("player.play_item");
  byId("next").textContent = practising ? say("trial.begin") : choice ? say("trial.next") : say("trial.skip");
  byId("next").className = practising && choice ? "primary" : "quiet";
  byId("back").hidden = hidesTarget && !practising;
  byId("next").hidden = hidesTarget && !practising && !choice;
}

function showTrial(next) {
  lapWatch();
  // Someone who has come this far on another page may have seen the trial there.
  const isInterrupted = effort.has(next) || (next > 0 && answeredHere !== trials[next - 1].trial);
  position = next;
  lacksPictures = false;
  if (isReviewing) reviewed = Math.max(0, next);
  keepBookmark(next);
  effort.set(next, { seconds: 0, plays: 0, ...effort.get(next), isInterrupted });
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
  const things = practising ? practice.things : thingsOf(trial);
  if (!hidesTarget) scene.pointOut(dialog, things, trial);
  transcript.show(dialog, trial);
  question.show(trial, dialog, things);
  player.show(dialog, trial, continues ? previous.end : 0);
  showAnswerState();
  transcript.returnToGap();
  scene.isLoaded().then((isWhole) => {
    if (isWhole || position !== next) return;
    lacksPictures = true;
    setText("error", mediaTrouble.pictures);
    showAnswerState();
  });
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
  const needsFiles = hasRecordings || study.things.some(({ image }) => image) || study.dialogs.some(({ picture }) => picture);
  if (needsFiles && location.protocol === "content:") setText("error", say("alert.phone"));
}

function goTo(wanted) {
  if (saving) return;
  // Any later trial would show what was said after an open one's gap.
  const next = hidesTarget && wanted >= 0 ? firstOpen(0) : wanted;
  if (next < PRACTICE) showWelcome();
  else if (next >= trials.length) showEnd();
  else showTrial(next);
}

function firstOpen(from) {
  const next = trials.findIndex((trial, index) => index >= from && isOpen(trial));
  return next < 0 ? trials.length : next;
}

const goToOpen = (from) => goTo(firstOpen(from));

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

// A question that keeps its own time gives it as `timed`, or null. With `stays`, a change keeps the trial.
async function choose(choice, { timed, stays } = {}) {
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
  if (before && hidesTarget) return;
  const { seconds, plays, isInterrupted } = effort.get(position);
  const spent = timed === undefined ? (before?.seconds || 0) + seconds : isInterrupted ? null : timed;
  const answer = {
    trial,
    choice,
    seconds: spent && Math.round(spent * 1000) / 1000,
    plays: (before?.plays || 0) + plays,
    answered_at: new Date().toISOString(),
  };
  if (!(await whileSaving(() => store.saveAnswer(answer)))) return;
  saved.answers[trial] = answer;
  answeredHere = trial;
  lapWatch();
  effort.set(position, { seconds: 0, plays: 0 });
  showProgress();
  if (before && stays) return showAnswerState();
  settling = setTimeout(() => {
    settling = null;
    showAnswerState();
  }, SETTLE_MS);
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

// Only what was changed here, since another device may have given the rest.
function typedReplies() {
  const changed = replyFields().filter(([, input]) => input.value !== input.defaultValue);
  return Object.fromEntries(changed.map(([asked, input]) => [asked, input.value.trim()]));
}

async function saveReplies() {
  const typed = replyFields().map(([, input]) => [input, input.value]);
  await store.saveAbout(typedReplies());
  for (const [input, value] of typed) input.defaultValue = value;
}

const hasTyped = () => Object.keys(typedReplies()).length > 0;

// However the judge leaves the instructions. Any refusal is shown once they go on.
function keepReplies() {
  if (hasTyped()) saveReplies().catch(() => {});
}

async function begin(event) {
  event.preventDefault();
  if (saving || (hasTyped() && !(await whileSaving(saveReplies)))) return;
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
  // This trial may have been seen before the page was loaded.
  if (onTrial()) effort.get(position).isInterrupted = true;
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
  ["r", player.playItem],
  [" ", player.toggle],
  ["arrowleft", () => goTo(position - 1)],
  ["arrowright", () => goTo(position + 1)],
  ...question.keys,
]);

// The second half of a double click would hit what has come meanwhile. Only paging may be that quick.
let lastPaged = null;
function dropSecondClick(event) {
  const pager = event.target.closest("#back, #next");
  if (event.detail > 1 && !(pager && pager === lastPaged) && event.target.closest("button, #scene")) {
    event.preventDefault();
    event.stopPropagation();
  } else lastPaged = position === PRACTICE ? null : pager;
}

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
  byId("show-items").hidden = byId("review").hidden = hidesTarget;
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
  document.addEventListener("click", dropSecondClick, { capture: true });
  byId("about").addEventListener("change", keepReplies);
  document.addEventListener("visibilitychange", keepReplies);
}

store.load().then((loaded) => {
  saved = loaded;
  fillWelcome();
  listen();
  showProgress();
  store.onChange = catchUp;
  resume();
}).catch((error) => setText("error", error.message));
