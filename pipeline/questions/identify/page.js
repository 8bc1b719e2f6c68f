// The phrase appears once the judge has come to the gap, and the clock runs until they pick.
function createQuestion({ scene, transcript, player, choose, update }) {
  // The last phrase that any tab has shown.
  const SEEN = `situref-seen:${study.key}:${study.judge}`;
  let shown = null;
  // When the phrase was painted, on the clock that events carry.
  let paintedAt = null;
  let lastInputAt = 0;
  const objects = () => [...byId("scene").querySelectorAll("[data-choice]")];
  const isPractice = () => shown?.trial === practice.trial;

  for (const name of ["click", "keydown"]) {
    document.addEventListener(name, (event) => { lastInputAt = event.timeStamp; }, { capture: true });
  }
  byId("scene").tabIndex = -1;

  // A click that was on its way before the phrase appeared is no answer to it.
  function pick(id) {
    if (paintedAt !== null && lastInputAt <= paintedAt) return;
    choose(id, { timed: shown.wasSeen ? null : (lastInputAt - paintedAt) / 1000 });
  }

  function paint() {
    const { trial, dialog, things } = shown;
    const phrase = spaced(trial.phrase);
    // Only now, or an attention check would announce itself.
    if (trial.shows_ids) scene.offer(dialog, things, trial, pick, true);
    shown.wasSeen = readStored(SEEN).trial === trial.trial;
    if (!isPractice()) writeStored(SEEN, { trial: trial.trial });
    byId("phrase").textContent = phrase;
    byId("reveal").hidden = true;
    transcript.fillGap(phrase);
    paintedAt = performance.now();
  }

  async function reveal() {
    const asked = shown;
    const isDue = () => asked === shown && paintedAt === null;
    if (!isDue()) return;
    if (!(await scene.isLoaded())) return;
    requestAnimationFrame(() => {
      if (!isDue()) return;
      paint();
      update();
      byId("scene").focus({ preventScroll: true });
      // A message sent now arrives just after this frame is painted.
      const channel = new MessageChannel();
      channel.port1.onmessage = () => { if (asked === shown) paintedAt = performance.now(); };
      channel.port2.postMessage(null);
    });
  }

  function moveFocus(step) {
    const all = objects();
    const at = all.indexOf(document.activeElement);
    all.at(at < 0 ? Math.min(step, 0) : (at + step) % all.length).focus();
  }

  const goOn = () => (isRecorded(shown.dialog) ? player.toggle() : reveal());
  // Until the phrase is there, Space brings it, also while an object has the focus.
  byId("scene").addEventListener("keydown", (event) => {
    if (event.key !== " " || paintedAt !== null || !event.target.dataset.choice) return;
    event.preventDefault();
    event.stopPropagation();
    byId("scene").focus();
    goOn();
  }, { capture: true });
  byId("reveal").addEventListener("click", reveal);
  showObjectsAlone(scene);

  return {
    keys: [
      [" ", goOn],
      ...["arrowleft", "arrowup"].map((key) => [key, () => moveFocus(-1)]),
      ...["arrowright", "arrowdown"].map((key) => [key, () => moveFocus(1)]),
    ],
    onHeard: reveal,
    isWaiting: () => paintedAt === null,
    show(trial, dialog, things) {
      shown = { trial, dialog, things };
      paintedAt = null;
      byId("phrase").textContent = "";
      byId("reveal").hidden = isRecorded(dialog);
      scene.offer(dialog, things, trial, pick, false);
    },
    mark(choice, isLocked) {
      scene.markChoice(choice);
      byId("scene").setAttribute("aria-disabled", isLocked);
    },
    hint(choice) {
      if (!shown) return "";
      if (isPractice() && choice) return say(choice === practice.trial.target ? "hint.practised" : "hint.missed");
      if (choice || paintedAt !== null) return say(choice ? "hint.answered" : "hint.choose");
      return say(isRecorded(shown.dialog) ? "hint.play_first" : "hint.read_first");
    },
  };
}

// For those who answer in Anvil, index.html#objects pages through the scenes, with their IDs.
function showObjectsAlone(scene) {
  if (store.hosted) return;
  addEventListener("hashchange", () => location.reload());
  if (location.hash !== "#objects") return;
  const list = html("select", { id: "scenes", "aria-label": say("items.title") },
    trials.map(({ trial }) => html("option", {}, [trial])));
  const show = () => {
    const trial = trials[list.selectedIndex];
    scene.offer(study.dialogs[trial.dialog], thingsOf(trial), trial, () => {}, true);
  };
  list.addEventListener("change", show);
  // Once the page has started as usual, all else is taken off the screen.
  setTimeout(() => {
    showScreen("welcome");
    document.body.append(html("div", { id: "objects-alone" }, [list, byId("target")]));
    show();
  });
}
