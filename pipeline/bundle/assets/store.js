// Where storage is full or forbidden, reading gives nothing and writing says false.
function readStored(name) {
  try {
    return JSON.parse(localStorage.getItem(name)) || {};
  } catch {
    return {};
  }
}

function writeStored(name, value) {
  try {
    localStorage.setItem(name, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

// Keeps answers in this browser. A hosted study brings its own store with the same methods.
// Tabs share the storage, and of each answer and each reply the latest wins.
function localStore(name) {
  const state = { about: {}, about_times: {}, answers: {} };
  const store = { failing: false };
  const entry = (object, key) => (Object.hasOwn(object, key) ? object[key] : undefined);
  // Later than what it replaces, even if the clock was set back.
  const after = (earlier) => new Date(Math.max(Date.now(), Date.parse(earlier) + 1 || 0)).toISOString();
  const rank = (answer) => (answer ? answer.answered_at + answer.choice : "");
  const replyRank = ({ about = {}, about_times: times = {} }, question) =>
    `${entry(times, question) ?? "0"} ${entry(about, question) ?? ""}`;

  // Takes into `own` what is later in `other`, and says whether there was any.
  function merge(own, other) {
    const answers = Object.values(other.answers || {}).filter((each) => rank(each) > rank(own.answers[each.trial]));
    const questions = Object.keys(other.about || {}).filter((each) => replyRank(other, each) > replyRank(own, each));
    for (const answer of answers) own.answers[answer.trial] = answer;
    for (const question of questions) {
      own.about[question] = other.about[question];
      own.about_times[question] = other.about_times?.[question] ?? "0";
    }
    return answers.length + questions.length > 0;
  }

  // Two tabs may write at the same moment. Each then puts back what the other left out.
  function refresh() {
    const stored = { about: {}, about_times: {}, answers: {}, ...readStored(name) };
    const isNews = merge(state, stored);
    if (merge(stored, state)) store.failing = !writeStored(name, state);
    if (isNews) store.onChange?.();
  }

  async function save(change) {
    refresh();
    change();
    store.failing = !writeStored(name, state);
  }

  return Object.assign(store, {
    refresh,
    async load() {
      await save(() => {});
      for (const event of ["storage", "focus", "pageshow"]) addEventListener(event, refresh);
      return state;
    },
    saveAnswer: (answer) => save(() => {
      // Where answers are final, another tab may have come first.
      if (hidesTarget) Object.assign(answer, state.answers[answer.trial]);
      answer.answered_at = after(state.answers[answer.trial]?.answered_at);
      state.answers[answer.trial] = answer;
    }),
    saveAbout: (replies) => save(() => {
      for (const [question, reply] of Object.entries(replies)) {
        state.about[question] = reply;
        state.about_times[question] = after(entry(state.about_times, question));
      }
    }),
  });
}

// Returns the file's name.
function downloadAnswers(study, { about, answers }) {
  // They let scoring see that the judge had the texts of the key.
  const optionsOf = (shown) => Object.fromEntries(optionNames.map((name) => [name, shown[name]]));
  const file = {
    format: 1,
    kind: "situref-answers",
    key: study.key,
    judge: study.judge,
    about: Object.fromEntries(Object.entries(about).filter(([, reply]) => reply)),
    answers: study.trials
      .filter(({ trial }) => answers[trial])
      .map((shown) => ({ ...answers[shown.trial], ...optionsOf(shown) })),
  };
  const blob = new Blob([JSON.stringify(file, null, 1)], { type: "application/json" });
  const href = URL.createObjectURL(blob);
  const download = `${say("alert.file")}-${study.judge}-${study.key}.json`;
  html("a", { href, download }).click();
  return download;
}
