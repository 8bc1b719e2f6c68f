// An answer is saved once every scale has a number. A digit goes to the scale that is active.
function createQuestion({ study: { scales }, transcript, choose }) {
  const POINTS = ["1", "2", "3", "4", "5", "6", "7"];
  // By trial, so that a rating half given outlasts a look at the instructions.
  const drafts = new Map();
  let given = [];
  let active = 0;
  let isLocked = false;

  const rows = scales.map(({ question, low, high }, scale) => {
    const buttons = POINTS.map((point) => {
      const end = { 1: `1, ${low}`, 7: `7, ${high}` }[point];
      const button = html("button", { type: "button", "data-choice": point, "aria-label": end ?? point }, [point]);
      button.addEventListener("click", () => give(scale, point));
      return button;
    });
    const text = (name, words) => html("span", { class: name, dir: "auto" }, [words]);
    const row = html("div", { class: "scale", role: "group", "aria-label": question },
      [text("asked", question), text("low small", low), html("span", { class: "points" }, buttons), text("high small", high)]);
    row.addEventListener("focusin", () => activate(scale));
    byId("scales").append(row);
    return { row, buttons };
  });

  function draw() {
    rows.forEach(({ row, buttons }, scale) => {
      row.classList.toggle("active", scale === active);
      for (const button of buttons) {
        button.setAttribute("aria-pressed", button.dataset.choice === given[scale]);
        button.setAttribute("aria-disabled", isLocked);
      }
    });
  }

  function activate(scale) {
    active = (scale + scales.length) % scales.length;
    draw();
    rows[active].row.scrollIntoView({ block: "nearest" });
  }

  function give(scale, point) {
    if (isLocked) return byId("hint").classList.add("urgent");
    given[scale] = point;
    const open = scales.findIndex((_, each) => !given[each]);
    activate(open < 0 ? scale + 1 : open);
    if (open < 0) choose(given.join(" "), { stays: true });
  }

  return {
    keys: [
      ...POINTS.map((point) => [point, () => give(active, point)]),
      ["arrowup", () => activate(active - 1)],
      ["arrowdown", () => activate(active + 1)],
    ],
    show(trial) {
      given = drafts.get(trial) ?? [];
      drafts.set(trial, given);
      activate(0);
      transcript.fillGap(spaced(trial.phrase));
    },
    mark(choice, locked) {
      if (choice) given.splice(0, Infinity, ...choice.split(" "));
      isLocked = locked;
      draw();
    },
  };
}
