const isRecorded = (dialog) => Boolean(dialog.audio || dialog.video);

// Plays a dialog, and knows whether the current gap was played through.
function createPlayer({ onTime, onHeard, onItemEnd, onTrouble }) {
  const LEAD_IN = 5;
  const LONGEST_LEAD_IN = 15;
  const LEAD_OUT = 1.5;
  const SLACK = 0.05;
  const SEEK_STEP = 5;
  const media = byId("media");
  const seek = byId("seek");
  let dialog = null;
  let trial = null;
  let itemStart = 0;
  let stopAt = Infinity;
  // Where playing began after the last jump: jumping over a gap is not hearing it.
  let unbrokenFrom = Infinity;
  let frame = 0;

  const clock = (time) =>
    `${Math.floor(time / 60)}:${String(Math.floor(time % 60)).padStart(2, "0")}`;

  // A trial may end before the recording does, so that nobody hears the reply.
  const limit = () => trial.until ?? Infinity;

  function jump(time) {
    media.currentTime = unbrokenFrom = Math.max(0, Math.min(time, limit()));
  }

  function play() {
    // A browser may refuse to start by itself; the buttons then still work.
    media.play().catch(() => {});
  }

  function update() {
    if (!trial) return;
    const time = media.currentTime;
    const length = Math.min(limit(), Number.isFinite(media.duration) ? media.duration : trial.end);
    seek.max = length;
    seek.value = time;
    seek.setAttribute("aria-valuetext", clock(time));
    byId("seek-gap").style.setProperty("--at", Math.min(1, trial.start / length));
    byId("clock").textContent = `${clock(Math.min(time, length))} / ${clock(length)}`;
    byId("play").textContent = media.paused ? say("player.play") : say("player.pause");
    onTime(time, !media.paused);
    if (media.seeking || !media.played.length) return;
    if (unbrokenFrom <= trial.start + SLACK && (time >= Math.min(trial.end, limit()) || media.ended)) {
      unbrokenFrom = Infinity;
      onHeard();
    }
    if (time >= stopAt || (time >= limit() && !media.paused)) {
      stopAt = Infinity;
      media.pause();
      // The video goes back to the gap, which is what the map shows.
      if (dialog.video) media.currentTime = trial.moment;
      onItemEnd();
    }
  }

  // `timeupdate` alone comes too seldom to mark single words.
  function updateEachFrame() {
    cancelAnimationFrame(frame);
    update();
    if (!media.paused) frame = requestAnimationFrame(updateEachFrame);
  }

  // `kind` is "video" or "audio".
  function load(kind = dialog.video ? "video" : "audio") {
    media.src = dialog[kind];
    byId("trial").dataset.kind = kind;
    onTrouble(kind === "audio" && dialog.video ? "video" : "");
  }

  function playItem() {
    if (!trial) return;
    if (media.error) load();
    jump(itemStart);
    stopAt = trial.end + LEAD_OUT;
    play();
  }

  function toggle() {
    if (!trial) return;
    if (!media.paused) media.pause();
    else if (media.currentTime >= limit()) playItem();
    else play();
  }

  function seekTo(time) {
    if (!trial) return;
    stopAt = time < trial.end ? trial.end + LEAD_OUT : Infinity;
    jump(time);
  }

  media.addEventListener("play", updateEachFrame);
  media.addEventListener("seeking", () => { unbrokenFrom = media.currentTime; });
  for (const name of ["timeupdate", "pause", "ended", "durationchange"]) {
    media.addEventListener(name, update);
  }
  media.addEventListener("error", () => {
    if (!trial) return;
    if (media.getAttribute("src") !== dialog.video || !dialog.audio) return onTrouble("all");
    // A browser without H.264 can still play the sound.
    load("audio");
    jump(itemStart);
  });
  media.addEventListener("click", toggle);
  // A hidden page gets no frames, and would play on past the limit.
  document.addEventListener("visibilitychange", () => document.hidden && media.pause());
  seek.addEventListener("input", () => seekTo(Number(seek.value)));
  seek.addEventListener("keydown", (event) => {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    seekTo(media.currentTime + direction * SEEK_STEP);
  });
  byId("play").addEventListener("click", toggle);
  byId("replay").addEventListener("click", playItem);

  return {
    playItem,
    toggle,
    seekTo,

    stop() {
      trial = null;
      media.pause();
    },

    // The item starts where the previous one ended, if that is near, so that no word is missed.
    show(nextDialog, nextTrial, previousEnd) {
      const loaded = nextDialog === dialog && !media.error;
      dialog = nextDialog;
      if (!isRecorded(dialog)) {
        byId("trial").dataset.kind = "text";
        return;
      }
      if (!loaded) load();
      trial = nextTrial;
      const near = trial.start - previousEnd <= LONGEST_LEAD_IN;
      itemStart = Math.min(trial.start - LEAD_IN, near ? previousEnd : Infinity);
      seekTo(itemStart);
      update();
    },
  };
}
