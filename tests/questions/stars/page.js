function createQuestion({ choose }) {
  let given = [];

  function give(stars) {
    given.push(stars);
    if (given.length === 2) choose(given.splice(0).join(" "));
  }

  return {
    keys: ["1", "2", "3"].map((key) => [key, () => give(key)]),
    show(trial) {
      given = [];
      byId("phrase").textContent = trial.phrase;
    },
    mark(choice, isLocked) {
      byId("stars").textContent = choice ?? "";
      byId("stars").ariaDisabled = isLocked;
    },
  };
}
