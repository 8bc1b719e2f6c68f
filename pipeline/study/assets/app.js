// The judge's way through the study: instructions, practice, trials, and the end.
const study = JSON.parse(byId("situref-data").textContent);
const { trials } = study;
const store = window.siturefStore || localStore(`situref:${study.key}:${study.judge}`);
const PRACTICE = -1;
const choiceButtons = [...document.querySelectorAll("[data-choice]")];
const hasRecordings = study.dialogs.some(isRecorded);

let saved = { about: {}, answers: {} };
let position = PRACTICE;
let practiceChoice = null;
let saving = false;
// Time spent and times played since a trial was last answered, by its position.
const effort = new Map();
let watchingSince = null;

const mediaTrouble = {
  video: "The video could not be shown, so you get only its sound. Another browser may show it.",
  all: store.hosted
    ? "The recording could not be loaded. Check your connection, then press “Play item”."
    : "The recording could not be opened. If you got a ZIP file, unpack all of it first, and "
      + "keep this page beside its media folder.",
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
    showAnswerState();
  },
  onItemEnd: () => transcript.returnToGap(),
  onTrouble: (lost) => setText("error", mediaTrouble[lost] || ""),
});

const isOpen = ({ trial }) => !saved.answers[trial];
const onTrial = () => !byId("trial").hidden;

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
  for (const screen of document.querySelectorAll("main")) screen.hidden = screen.id !== id;
  lapWatch();
  byId(id).querySelector("h1").focus();
}

function showProgress() {
  const answered = trials.length - trials.filter(isOpen).length;
  byId("progress").max = trials.length;
  byId("progress").value = answered;
  byId("progress-text").textContent = `${answered} of ${trials.length} answered`;
}

function showAnswerState() {
  const practising = position === PRACTICE;
  const choice = practising ? practiceChoice : saved.answers[trials[position].trial]?.choice;
  for (const button of choiceButtons) {
    button.setAttribute("aria-pressed", button.dataset.choice === choice);
    button.setAttribute("aria-disabled", saving || !mayAnswer());
  }
  let hint = choice ? "Answered. You can still change it." : "Choose a phrase for the gap.";
  if (!mayAnswer()) hint = "Play the item first.";
  if (saving) hint = "Saving…";
  if (practising && !choice) hint = "Try it out. This answer does not count.";
  else if (practising) hint = hasRecordings ? "Good. From now on, listen first." : "That is all it takes.";
  byId("hint").textContent = hint;
  byId("hint").classList.remove("urgent");
  byId("replay").textContent = mayAnswer() ? "Replay item" : "Play item";
  byId("next").textContent = practising ? "Begin →" : choice ? "Next →" : "Skip →";
  byId("next").className = practising && choice ? "primary" : "quiet";
}

function showTrial(next) {
  lapWatch();
  position = next;
  if (!effort.has(next)) effort.set(next, { seconds: 0, plays: 0 });
  const practising = next === PRACTICE;
  const trial = practising ? practice.trial : trials[next];
  const dialog = practising ? practice.dialog : study.dialogs[trial.dialog];
  const previous = trials[next - 1];
  const continues = previous && previous.dialog === trial.dialog;
  byId("question").textContent =
    `${practising ? "Practice" : `Item ${next + 1}`}: which fits better?`;
  showScreen("trial");
  byId("trial").dataset.trial = trial.trial;
  byId("dialog-name").textContent =
    practising ? dialog.name : `Dialog ${trial.dialog + 1} of ${study.dialogs.length}`;
  setText("activity", practising ? "" : study.activity);
  byId("option-1").textContent = spaced(trial.option_1);
  byId("option-2").textContent = spaced(trial.option_2);
  showAnswerState();
  scene.show(dialog, practising ? practice.things : study.scenes[trial.scene], trial);
  player.show(dialog, trial, continues ? previous.end : 0);
  transcript.show(dialog, trial);
}

async function showEnd() {
  const open = trials.filter(isOpen).length;
  const handsIn = !open && Boolean(store.finish);
  byId("finished-title").textContent =
    open ? `${open} ${open === 1 ? "item is" : "items are"} still open` : "All done. Thank you!";
  showScreen("finished");
  let message = "One last step: download your answers, and send the file to the person who asked you.";
  if (open || store.hosted) message = "Your answers are saved.";
  setText("finished-message", handsIn ? "Handing in your answers…" : message);
  setText("finished-code", "");
  byId("resume").hidden = !open;
  byId("download-all").hidden = Boolean(open || handsIn || store.hosted);
  byId("finish-again").hidden = true;
  if (!handsIn) return;
  try {
    const receipt = await store.finish();
    setText("finished-message", receipt.message);
    setText("finished-code", receipt.code || "");
  } catch (error) {
    setText("finished-message", message);
    setText("error", error.message);
    byId("finish-again").hidden = false;
  }
}

function showWelcome() {
  const begun = position !== PRACTICE || !trials.every(isOpen);
  byId("start").textContent = begun ? "Continue" : "Try a practice item";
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
    showAnswerState();
  }
}

async function choose(choice) {
  if (saving) return;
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
  showProgress();
  goToOpen(position + 1);
  player.playItem();
}

async function begin(event) {
  event.preventDefault();
  if (saving) return;
  const inputs = byId("questions").querySelectorAll("input");
  const replies = study.questions.map((question, index) => [question, inputs[index].value.trim()]);
  const about = Object.fromEntries(replies.filter(([, reply]) => reply));
  if (replies.length && !(await whileSaving(() => store.saveAbout(about)))) return;
  saved.about = about;
  if (position !== PRACTICE || trials.every(isOpen)) goTo(position);
  else goToOpen(0);
}

const shortcuts = new Map([
  ["1", () => choose("1")],
  ["2", () => choose("2")],
  ...["e", "3", "="].map((key) => [key, () => choose("equal")]),
  ["r", player.playItem],
  [" ", player.toggle],
  ["arrowleft", () => goTo(position - 1)],
  ["arrowright", () => goTo(position + 1)],
]);

function onKey(event) {
  const action = shortcuts.get(event.key?.toLowerCase());
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  const taken = event.defaultPrevented || (event.key === " " && event.target.closest("button"));
  if (!action || modified || taken || !onTrial() || byId("enlarged").open) return;
  event.preventDefault();
  // A key that is held down must not answer one trial after another.
  if (!event.repeat) action();
}

function fillWelcome() {
  byId("simulated").hidden = !study.simulated;
  byId("trial-count").textContent = trials.length;
  byId("send-back").hidden = Boolean(store.hosted);
  setText("about-dialogs", study.activity);
  setText("own-instructions", study.instructions);
  const simulated = study.simulated ? "These dialogs are simulated: no real people speak in them." : "";
  setText("credit", `${simulated} ${study.credit}`.trim());
  for (const part of document.querySelectorAll(hasRecordings ? ".for-read" : ".for-played")) {
    part.hidden = true;
  }
  byId("questions").hidden = !study.questions.length;
  for (const question of study.questions) {
    const input = html("input", { type: "text", maxlength: 200, autocomplete: "off" });
    if (Object.hasOwn(saved.about, question)) input.value = saved.about[question];
    byId("questions").append(html("label", {}, [question, input]));
  }
}

function listen() {
  const clicks = {
    help: () => saving || showWelcome(),
    download: () => downloadAnswers(study, saved),
    "download-all": () => downloadAnswers(study, saved),
    back: () => goTo(position - 1),
    next: () => goTo(position + 1),
    resume: () => goToOpen(0),
    review: () => goTo(0),
    "finish-again": showEnd,
  };
  for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);
  for (const button of choiceButtons) {
    // The second half of a double click would answer the next trial unseen.
    button.addEventListener("click", ({ detail }) => detail > 1 || choose(button.dataset.choice));
  }
  byId("about").addEventListener("submit", begin);
  document.addEventListener("keydown", onKey);
  document.addEventListener("visibilitychange", lapWatch);
}

store.load().then((loaded) => {
  saved = loaded;
  fillWelcome();
  listen();
  showProgress();
  if (trials.every(isOpen)) showWelcome();
  else goToOpen(0);
}).catch((error) => setText("error", error.message));
