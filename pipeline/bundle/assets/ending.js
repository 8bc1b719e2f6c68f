// The end screen, and handing in: to the server, or by a download.
function createEnding(study, store, saved, countOpen, typedReplies) {
  const WAIT_FOR_NEWS_MS = 2000;
  const everything = () => JSON.stringify(saved().answers);
  let downloaded = null;

  function howToHandIn(open) {
    if (store.hosted) return open ? `${say("end.saved")} ${say("end.answer_the_rest")}` : say("end.saved");
    if (downloaded) return say(downloaded === everything() ? "end.send" : "end.changed");
    const kept = say(store.failing ? "end.not_kept" : "end.in_browser");
    return open ? `${kept} ${say("end.when_you_stop")}` : say("end.last_step");
  }

  async function show() {
    const open = countOpen();
    const handsIn = !open && Boolean(store.finish);
    byId("finished-title").textContent = open ? say("end.open", { count: open }) : say("end.done");
    byId("resume").hidden = !open;
    byId("download-all").hidden = Boolean(store.hosted);
    byId("download-all").className = open ? "" : "primary";
    byId("finish-again").hidden = true;
    setText("finished-message", handsIn ? say("end.handing_in") : howToHandIn(open));
    if (!handsIn) return;
    try {
      const receipt = await store.finish();
      setText("finished-message", receipt.message);
      setText("finished-code", receipt.code || "");
    } catch (error) {
      setText("finished-message", howToHandIn(open));
      setText("error", error.message);
      byId("finish-again").hidden = false;
    }
  }

  async function download() {
    await Promise.race([store.refresh?.(), new Promise((wake) => setTimeout(wake, WAIT_FOR_NEWS_MS))]);
    const file = downloadAnswers(study, { ...saved(), about: { ...saved().about, ...typedReplies() } });
    downloaded = everything();
    const total = study.trials.length;
    setText("downloaded", say("alert.downloaded", { file, answered: total - countOpen(), total }));
    if (!byId("finished").hidden && !store.hosted) show();
  }

  addEventListener("beforeunload", (event) => {
    const hasAnswers = countOpen() < study.trials.length;
    if (store.failing && hasAnswers && downloaded !== everything()) event.preventDefault();
  });

  return { show, download };
}
