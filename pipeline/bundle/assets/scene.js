// The objects: on a map, or by picture and name. It points out the target, unless judges must find it.
function createScene(fieldOfView) {
  const box = byId("scene");
  const MOST_LISTED = 40;
  let moveListener = () => {};
  let redraw = () => {};
  let chosen = null;
  const resizes = new ResizeObserver(() => redraw());

  const placed = (thing) => thing.x !== undefined && thing.y !== undefined;
  const note = (text) => html("p", { class: "small" }, [text]);

  function drawing(described, options) {
    const canvas = svg("svg", { role: "group", "aria-label": described });
    const frame = html("div", { class: "drawing" }, [canvas]);
    let drawnSize = "";
    redraw = () => {
      const size = `${frame.clientWidth} ${frame.clientHeight}`;
      if (size === drawnSize) return;
      drawnSize = size;
      const stops = () => [...canvas.querySelectorAll("[tabindex]")];
      const focused = stops().find((each) => each === document.activeElement);
      moveListener = drawMap(canvas, { ...options, fieldOfView, enlarge });
      const nameOf = (each) => each.dataset.choice ?? each.getAttribute("aria-label");
      if (focused) stops().find((each) => nameOf(each) === nameOf(focused))?.focus();
      markChoice(chosen);
    };
    resizes.observe(frame);
    return [frame, note(say(options.pose ? "scene.listener" : "scene.speakers_view"))];
  }

  function enlarge(src) {
    byId("enlarged").querySelector("img").src = src;
    byId("enlarged").showModal();
  }

  function picture(src, alt) {
    const button = html("button", { class: "picture", type: "button", title: say("scene.enlarge") },
      [loading(html("img", { src, alt }))]);
    button.addEventListener("click", () => enlarge(src));
    return button;
  }

  function listed(dialog, things) {
    const known = things.filter((thing) => thing.name || thing.image);
    if (!known.length || known.length > MOST_LISTED) return [];
    const entries = known.map(({ id, name, image }) => {
      const label = name || labelOf(dialog, id);
      const own = image && asButton(html("img", { src: image, alt: "" }), `${say("scene.enlarge")}: ${label}`, () => enlarge(image));
      return html("li", { title: id }, [own || "", label]);
    });
    return [note(say("scene.others")), html("ul", { class: "others" }, entries)];
  }

  function fill(dialog, things, before, after) {
    box.replaceChildren(...before, ...(dialog.picture ? [picture(dialog.picture, say("scene.picture"))] : []), ...after);
    byId("trial").classList.toggle("pictured", things.some(({ image }) => image));
    byId("target").classList.toggle("plain", !box.querySelector(".drawing, .picture, .offered img"));
    redraw();
  }

  function clear() {
    resizes.disconnect();
    moveListener = redraw = () => {};
  }

  function markChoice(id) {
    chosen = id;
    for (const each of box.querySelectorAll("[data-choice]")) each.setAttribute("aria-pressed", each.dataset.choice === id);
  }

  return {
    follow: (time) => moveListener(time),
    markChoice,

    pointOut(dialog, things, trial) {
      clear();
      const target = things.find(({ id }) => id === trial.target) || { id: trial.target };
      const label = labelOf(dialog, target.id);
      byId("target-id").textContent = label;
      byId("target-id").title = target.id;
      byId("target-name").textContent = target.name || (label === target.id && target.category) || "";
      setText("known-as", trial.known_as ? say("scene.known_as", { phrase: spaced(trial.known_as) }) : "");
      if (placed(target)) {
        const options = { dialog, things: things.filter(placed), pose: trial.pose, target };
        return fill(dialog, things, drawing(say("scene.map", { label }), options), []);
      }
      const own = target.image ? [picture(target.image, say("scene.target_picture"))] : [];
      return fill(dialog, things, own, listed(dialog, things.filter((thing) => thing !== target)));
    },

    // A picture needs no words, and nor do dots on a map that would all have the same.
    offer(dialog, things, trial, pick, showsIds) {
      clear();
      const wordsFor = ({ caption = "" }) => caption;
      const differ = new Set(things.map(wordsFor)).size > 1;
      const captionOf = (thing) => {
        const words = differ || !placed(thing) ? wordsFor(thing) : "";
        return showsIds && words !== thing.id ? [thing.id, words].filter(Boolean).join(": ") : words;
      };
      const buttons = things.filter((thing) => !placed(thing)).map((thing, index) => {
        const alt = captionOf(thing) ? "" : `${thing.category || ""} ${index + 1}`;
        const button = html("button", { type: "button", "data-choice": thing.id, dir: "auto" },
          [thing.image ? loading(html("img", { src: thing.image, alt })) : "", captionOf(thing)]);
        button.addEventListener("click", () => pick(thing.id));
        return button;
      });
      const options = { dialog, things: things.filter(placed), pose: trial.pose, pick, captionOf };
      const map = options.things.length ? drawing(say("scene.picture"), options) : [];
      fill(dialog, things, map, buttons.length ? [html("div", { class: "offered" }, buttons)] : []);
    },

    // Whether all pictures have come. A map that is drawn anew meanwhile has new ones.
    async isLoaded() {
      const pictures = () => [...box.querySelectorAll("img, image")];
      const waitedFor = pictures();
      const isWhole = (await Promise.all(waitedFor.map((each) => each.arrival))).every(Boolean);
      return pictures()[0] === waitedFor[0] ? isWhole : this.isLoaded();
    },
  };
}
