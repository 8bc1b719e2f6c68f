// The end screen, and handing in: to the server, or by a download.
function createEnding(study, store, saved, countOpen) {
  const WAIT_FOR_NEWS_MS = 2000;
  const everything = () => JSON.stringify(saved().answers);
  let downloaded = null;

  function howToHandIn(open) {
    if (store.hosted) {
      return `Your answers are saved.${open ? " Answer the rest to hand them in and finish." : ""}`;
    }
    const kept = store.failing ? "Your answers will be lost when you close this page." : "Your answers are saved in this browser only.";
    const send = "download your answers, and send the file to the person who asked you.";
    if (downloaded === everything()) return "Please send the downloaded file to the person who asked you.";
    if (downloaded) return `You have changed answers since your download. Please ${send}`;
    return open ? `${kept} When you stop, with or without the rest, ${send}` : `One last step: ${send}`;
  }

  async function show() {
    const open = countOpen();
    const handsIn = !open && Boolean(store.finish);
    byId("finished-title").textContent =
      open ? `${open} ${open === 1 ? "item is" : "items are"} still open` : "All done. Thank you!";
    byId("resume").hidden = !open;
    byId("download-all").hidden = Boolean(store.hosted);
    byId("download-all").className = open ? "" : "primary";
    byId("finish-again").hidden = true;
    setText("finished-message", handsIn ? "Handing in your answers…" : howToHandIn(open));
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
    const name = downloadAnswers(study, saved());
    downloaded = everything();
    const total = study.trials.length;
    setText("downloaded", `Downloaded ${name}, with ${total - countOpen()} of ${total} answers. Look for it among your downloads.`);
    if (!byId("finished").hidden && !store.hosted) show();
  }

  addEventListener("beforeunload", (event) => {
    const hasAnswers = countOpen() < study.trials.length;
    if (store.failing && hasAnswers && downloaded !== everything()) event.preventDefault();
  });

  return { show, download };
}
