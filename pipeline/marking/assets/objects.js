// The scene as the speaker had it, and every other object below it. A click picks one.
function createObjects(onPick, captionOf) {
  const MANY = 20;
  const box = byId("scene");
  let drawn = "";
  let redraw = () => {};
  let lit = [];
  let isToggling = false;
  const resizes = new ResizeObserver(() => redraw());
  const pick = (id) => onPick(id, isToggling);
  box.addEventListener("click", (event) => { isToggling = event.shiftKey; }, true);

  function highlight(ids) {
    lit = ids;
    for (const each of box.querySelectorAll("[data-choice]")) each.setAttribute("aria-pressed", ids.includes(each.dataset.choice));
  }

  function buttons(things) {
    return html("div", { class: "offered" }, things.map((thing) => {
      const button = html("button", { type: "button", "data-choice": thing.id, title: thing.id, dir: "auto" },
        [thing.image ? html("img", { src: thing.image, alt: "" }) : "", captionOf(thing)]);
      button.addEventListener("click", () => pick(thing.id));
      return button;
    }));
  }

  function search() {
    const field = html("input", { id: "search", type: "search", placeholder: "Find an object ( / )", "aria-label": "Find an object" });
    const matches = (button) => `${button.title} ${button.textContent}`.toLowerCase().includes(field.value.toLowerCase());
    field.addEventListener("input", () => {
      for (const each of box.querySelectorAll("button")) each.hidden = !matches(each);
      box.querySelector("details")?.setAttribute("open", "");
    });
    field.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== "Escape") return;
      if (event.key === "Enter") [...box.querySelectorAll("button")].find(matches)?.click();
      field.value = "";
      field.dispatchEvent(new Event("input"));
      field.blur();
    });
    return field;
  }

  function show(dialog, { things, elsewhere, pose }) {
    const described = JSON.stringify([dialog.opened, things, elsewhere, pose]);
    if (described === drawn) return;
    drawn = described;
    const [placed, loose] = [things.filter(({ x }) => x !== undefined), things.filter(({ x }) => x === undefined)];
    const canvas = svg("svg", { role: "group", "aria-label": "The objects that the speaker could see" });
    const frame = html("div", { class: "drawing" }, [canvas]);
    const rest = [html("summary", { class: "small" }, [`${elsewhere.length} more object(s)`]), buttons(elsewhere.map((id) => ({ id })))];
    box.replaceChildren(
      loose.length + elsewhere.length > MANY ? search() : "",
      dialog.picture && html("img", { class: "whole", src: dialog.picture, alt: "The scene" }),
      placed.length ? frame : "",
      loose.length ? buttons(loose) : "",
      elsewhere.length ? html("details", things.length ? {} : { open: "" }, rest) : "",
      things.length + elsewhere.length ? "" : html("p", { class: "small" }, ["There are no objects yet. Add each one when it is first mentioned."]),
    );
    let size = "";
    redraw = () => {
      const now = `${frame.clientWidth} ${frame.clientHeight}`;
      if (!placed.length || now === size) return;
      size = now;
      drawMap(canvas, { dialog, things: placed, pose, fieldOfView: dialog.field_of_view, pick, captionOf });
      highlight(lit);
    };
    resizes.disconnect();
    resizes.observe(frame);
    redraw();
  }

  return { show, highlight };
}
