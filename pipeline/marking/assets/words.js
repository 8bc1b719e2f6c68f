// The transcript, with its marks. Edges are [speaker, first word, last word].
function createWords({ onClick, onSelect }) {
  const box = byId("transcript");
  let bySpeaker = new Map();
  let inTime = [];
  let painted = new Map();
  let spoken = null;
  let pressed = null;

  const wordAt = (event) => event.target.closest(".word")?.word;
  const wordsOf = ([speaker, first, last]) => bySpeaker.get(speaker).slice(first, last + 1);

  box.addEventListener("mousedown", (event) => {
    pressed = event.button === 0 && wordAt(event);
    if (event.shiftKey || event.detail > 1) event.preventDefault();
  });
  box.addEventListener("mouseup", (event) => {
    const [from, to] = [pressed, wordAt(event)];
    pressed = null;
    if (!from || !to) return;
    getSelection().removeAllRanges();
    if (from === to && event.detail < 2) return onClick([to.speaker, to.at, to.at], event.shiftKey);
    const edges = [from.speaker, Math.min(from.at, to.at), Math.max(from.at, to.at)];
    return onSelect(from.speaker === to.speaker ? edges : null);
  });

  return {
    wordsOf,
    count: (speaker) => bySpeaker.get(speaker).length,
    textOf: (edges) => spaced(wordsOf(edges).map(({ text }) => text).join(" ")),

    show(turns) {
      [bySpeaker, inTime, painted] = [new Map(), [], new Map()];
      const rows = document.createDocumentFragment();
      for (const [speaker, first, said] of turns) {
        if (!bySpeaker.has(speaker)) bySpeaker.set(speaker, []);
        const [own, line] = [bySpeaker.get(speaker), html("span", { dir: "auto" })];
        said.forEach(([text, start, end], index) => {
          const node = html("span", { class: "word" }, [text]);
          // The space is an element too, so that a mention's colour has no holes.
          const space = html("span", {}, [" "]);
          node.word = own[first + index] = { speaker, at: first + index, text, start, end, node, space };
          inTime.push(node.word);
          line.append(node, space);
        });
        const other = [...bySpeaker.keys()].indexOf(speaker) % 2 ? " other" : "";
        rows.append(html("div", { class: "turn" }, [html("span", { class: `speaker${other}`, title: speaker }, [speaker]), line]));
      }
      inTime.sort((a, b) => a.start - b.start);
      box.style.setProperty("--letters", Math.min(16, Math.max(...[...bySpeaker.keys()].map((name) => name.length + 1))));
      box.replaceChildren(rows);
      box.scrollTop = 0;
    },

    // Only the words whose look has changed are touched, since a dialog may have many thousands.
    paint(marks, current, nameOf) {
      const wanted = new Map();
      const lookOf = (node) => wanted.get(node) ?? wanted.set(node, { depth: 0, kind: "", current: "", opens: "", closes: "" }).get(node);
      for (const mark of marks) {
        const [own, isProposed] = [wordsOf(mark.edges), mark.status === "proposed"];
        const nodes = own.flatMap(({ node, space }) => [node, space]).slice(0, -1);
        for (const look of nodes.map(lookOf)) {
          look.depth += 1;
          look.kind = isProposed ? "proposed" : "confirmed";
          if (mark === current) look.current = " current";
        }
        lookOf(nodes[0]).opens += "[";
        const last = lookOf(nodes.at(-1));
        last.closes = `]${isProposed ? "" : nameOf(mark.referents)}${last.closes}`;
      }
      const apply = (node, { depth, kind, current: own, opens, closes }) => {
        node.className = `${node.word ? "word" : ""} ${kind}${own}${depth > 1 ? " deep" : ""}`;
        for (const [name, text] of Object.entries({ opens, closes })) {
          if (text) node.dataset[name] = text;
          else delete node.dataset[name];
        }
      };
      for (const node of painted.keys()) if (!wanted.has(node)) apply(node, { depth: 0, kind: "", current: "" });
      for (const [node, look] of wanted) {
        const old = painted.get(node);
        if (!old || Object.keys(look).some((key) => old[key] !== look[key])) apply(node, look);
      }
      painted = wanted;
    },

    // The page moves only when it must, so that the words just read stay in view.
    reveal(edges) {
      const [{ node }] = wordsOf(edges);
      const [place, frame] = [node.getBoundingClientRect(), box.getBoundingClientRect()];
      const isNearEdge = place.top < frame.top + 20 || place.bottom > frame.bottom - frame.height / 5;
      if (isNearEdge) box.scrollTop += place.top - frame.top - frame.height * 0.6;
    },

    markSpoken(time) {
      spoken?.node.classList.remove("spoken");
      spoken = inTime.findLast(({ start, end }) => start <= time && time < end);
      spoken?.node.classList.add("spoken");
    },
  };
}
