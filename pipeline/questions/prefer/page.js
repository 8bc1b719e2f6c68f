function createQuestion({ choose }) {
  const buttons = [...document.querySelectorAll("[data-choice]")];
  for (const button of buttons) button.addEventListener("click", () => choose(button.dataset.choice));

  return {
    keys: [
      ["1", () => choose("1")],
      ["2", () => choose("2")],
      ...["e", "3", "="].map((key) => [key, () => choose("equal")]),
    ],
    show(trial) {
      byId("option-1").textContent = spaced(trial.option_1);
      byId("option-2").textContent = spaced(trial.option_2);
    },
    mark(choice, isLocked) {
      for (const button of buttons) {
        button.setAttribute("aria-pressed", button.dataset.choice === choice);
        button.setAttribute("aria-disabled", isLocked);
      }
    },
  };
}
