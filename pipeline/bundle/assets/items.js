// The list of all items, to jump in. `onPick` gets a position; one past the last is the end.
function createItemList(trials, onPick) {
  const box = byId("items");
  box.addEventListener("click", ({ target }) => {
    const picked = target.dataset.position;
    if (picked || target === box) box.close();
    if (picked) onPick(Number(picked));
  });
  byId("items-end").dataset.position = trials.length;

  return {
    show(isOpen, current) {
      const groups = [];
      trials.forEach((trial, index) => {
        const state = isOpen(trial) ? "open" : "answered";
        const button = html("button", {
          type: "button",
          class: state,
          "data-position": index,
          "aria-label": say(isOpen(trial) ? "items.open" : "items.answered", { number: index + 1 }),
          "aria-current": index === current,
        }, [index + 1]);
        const heading = say("items.dialog", { number: trial.dialog + 1 });
        (groups[trial.dialog] ??= html("p", {}, [html("span", { class: "small" }, [heading])])).append(button);
      });
      byId("item-list").replaceChildren(...groups);
      box.showModal();
      box.querySelector("[aria-current='true']")?.focus();
    },
  };
}
