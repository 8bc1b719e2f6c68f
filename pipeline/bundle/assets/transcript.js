// The dialog as text: marks the current gap, and follows the sound.
function createTranscript(names, onSeek) {
  const box = byId("transcript");
  let shown = null;
  let rows = [];
  let spoken = [];
  let withheld = [];
  let gap = null;
  let gapLabel = "";
  new ResizeObserver(() => gap && scrollTo(gap)).observe(box);

  box.addEventListener("click", ({ target }) => {
    if (target.dataset.start && getSelection().isCollapsed) onSeek(Number(target.dataset.start));
  });

  function nameOf(speaker) {
    if (Object.hasOwn(names, speaker)) return names[speaker];
    return speaker.length === 1 ? say("trial.speaker", { letter: speaker.toUpperCase() }) : speaker;
  }

  function render(dialog) {
    const first = dialog.turns[0].speaker;
    rows = dialog.turns.map(({ speaker, tokens }, index) => {
      const words = tokens.map(([start, end, text, blank]) => {
        const node = blank
          ? html("span", { "data-start": start, class: "blank", title: text }, [labelOf(dialog, text)])
          : html("span", { "data-start": start }, [text]);
        return { start, end, text: blank ? "gap" : text, node };
      });
      const continued = index > 0 && dialog.turns[index - 1].speaker === speaker;
      const node = html("div", { class: "turn" }, [
        html("span", { class: speaker === first ? "speaker" : "speaker other", title: speaker },
          [continued ? "" : nameOf(speaker)]),
        html("p", { dir: "auto" }, words.flatMap(({ text, node: word }, at) =>
          [at && isSpaced(words[at - 1].text, text) ? " " : "", word])),
      ]);
      return { node, words, start: words[0].start, end: words[words.length - 1].end };
    });
    const longest = dialog.turns.reduce((most, { speaker }) => Math.max(most, nameOf(speaker).length), 0);
    box.style.setProperty("--letters", Math.min(longest, 12));
    box.replaceChildren();
    for (const row of rows) box.append(row.node);
    shown = dialog;
  }

  // Low in the box, since what came before a gap matters more than what follows.
  function scrollTo(node) {
    box.scrollTop = node.offsetTop - (box.clientHeight - node.offsetHeight) * 0.65;
  }

  return {
    show(dialog, trial) {
      if (dialog !== shown) render(dialog);
      if (gap) Object.assign(gap, { className: "blank", textContent: gapLabel });
      gap = rows[trial.turn].words[trial.token].node;
      gapLabel = gap.textContent;
      gap.classList.add("current");
      rows.forEach(({ node }, index) => {
        node.classList.toggle("later", index > trial.turn);
        // The reply often repeats what was really said.
        node.hidden = index > trial.turn && trial.until !== null;
      });
      for (const word of withheld) word.node.hidden = false;
      withheld = hidesTarget ? rows[trial.turn].words.slice(trial.token + 1) : [];
      for (const word of withheld) word.node.hidden = true;
      scrollTo(gap);
    },

    fillGap(phrase) {
      gap.textContent = phrase;
      gap.classList.add("filled");
      scrollTo(gap);
    },

    returnToGap() {
      scrollTo(gap);
    },

    // Marks what is being said at `time`; null marks nothing.
    follow(time) {
      const during = ({ start, end }) => time !== null && start <= time && time < end;
      const now = rows.filter((row) => during(row) && !row.node.hidden).flatMap((row) => row.words.filter(during));
      const fresh = now.find((word) => !spoken.includes(word));
      for (const word of spoken) word.node.classList.remove("spoken");
      for (const word of now) word.node.classList.add("spoken");
      spoken = now;
      if (!fresh) return;
      const top = fresh.node.offsetTop - box.scrollTop;
      if (top < 0 || top > box.clientHeight - 2 * fresh.node.offsetHeight) scrollTo(fresh.node);
    },
  };
}
