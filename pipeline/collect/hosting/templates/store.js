// The judges' page keeps its answers here when it is hosted, in place of the browser's storage.
(() => {
  "use strict";
  const TIMEOUT_MS = 15000;
  const LONGEST_PAUSE_MS = 4000;
  const POLL_MS = 3000;
  const OUTBOX = `situref-unsent:${location.pathname}:`;
  const byId = (id) => document.getElementById(id);
  const state = { about: {}, answers: {} };
  let aboutTimes = {};
  let revision = 0;
  // What to add to this device's clock to get the server's.
  let offset = 0;
  let requests = 0;
  let newestApplied = 0;
  let unsaved = 0;
  let polling = null;

  function apply(news, request, sentAt) {
    // The server read its clock between the request and the reply.
    offset = Math.min(Math.max(offset, news.now - Date.now()), news.now - sentAt);
    if (request < newestApplied) return;
    newestApplied = request;
    const isNews = news.revision !== revision || JSON.stringify(news.about_times) !== JSON.stringify(aboutTimes);
    ({ revision, about_times: aboutTimes } = news);
    Object.assign(state.answers, news.answers);
    Object.assign(state, { about: news.about, place: news.place });
    if (isNews) window.siturefStore.onChange?.();
  }

  // Null if it is worth trying again. A proxy or a wireless login page may answer in the server's
  // place, so only the server's own JSON settles a request.
  async function attempt(action, body = {}, at = "") {
    const abort = new AbortController();
    const timer = setTimeout(() => abort.abort(), TIMEOUT_MS);
    const [request, sentAt] = [++requests, Date.now()];
    let reply;
    try {
      const response = await fetch(`api/${action}?at=${at}&since=${revision}`, {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify(body),
        signal: abort.signal,
      });
      if (response.status >= 500 || response.status === 429) return null;
      reply = await response.json();
      if (!((response.ok ? "result" : "error") in reply)) return null;
    } catch {
      return null;
    } finally {
      clearTimeout(timer);
    }
    if (reply.result?.now) apply(reply.result, request, sentAt);
    return reply;
  }

  async function send(...request) {
    for (let pause = 250; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      const reply = await attempt(...request);
      byId("connection").hidden = Boolean(reply);
      if (reply?.error) throw new Error(reply.error);
      if (reply) return reply.result;
      // Uneven pauses keep all the judges from returning at the same moment.
      await new Promise((wake) => setTimeout(wake, pause * (0.5 + Math.random())));
    }
  }

  // Storage may be full or forbidden. Saving then works as long as the page stays open.
  function withStorage(use) {
    try {
      return use(localStorage);
    } catch {
      return undefined;
    }
  }

  // It stays in the browser until the server has settled it, so a closed tab sends it next time.
  function deliver(request) {
    const name = `${OUTBOX}${request[0]}:${request[2]}`;
    withStorage((storage) => storage.setItem(name, JSON.stringify(request)));
    unsaved += 1;
    return send(...request).finally(() => {
      unsaved -= 1;
      withStorage((storage) => storage.removeItem(name));
    });
  }

  const undelivered = () => withStorage((storage) =>
    Object.keys(storage).filter((name) => name.startsWith(OUTBOX)).sort().map((name) => JSON.parse(storage[name]))) ?? [];

  // It is dated once, so that however late it arrives, it cannot overrule a later choice.
  function save(action, body, replacedTimes) {
    const at = Math.max(Date.now() + offset, ...replacedTimes.map((time) => (time || 0) + 1));
    return deliver([action, body, Math.round(at)]);
  }

  function refresh() {
    if (unsaved || document.hidden) return null;
    polling ??= attempt("news").then((reply) => {
      polling = null;
      if (!reply) return;
      byId("closed").textContent = reply.error || "";
      byId("closed").hidden = !reply.error;
    });
    return polling;
  }

  function showWayBack(href) {
    const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
    byId("way-back")?.remove();
    if (!href) return;
    const line = element("p", { id: "way-back" });
    line.append(element("a", { href, target: "_top", textContent: {{ texts["receipt.return"] | tojson }} }));
    byId("finished-code").after(line);
  }

  addEventListener("beforeunload", (event) => {
    if (unsaved) event.preventDefault();
  });

  window.siturefStore = {
    hosted: true,
    refresh,
    async load() {
      await send("load");
      // What the server refuses is asked again, since that trial is still open.
      for (const request of undelivered()) await deliver(request).catch(() => {});
      setInterval(refresh, POLL_MS);
      for (const name of ["focus", "online", "pageshow", "visibilitychange"]) addEventListener(name, refresh);
      return state;
    },
    async saveAnswer(answer) {
      await save("answer", answer, [state.answers[answer.trial]?.chosen_at]);
      // The page keeps this object, and a later choice may have come first.
      Object.assign(answer, state.answers[answer.trial]);
    },
    saveAbout: (replies) => save("about", replies, Object.values(aboutTimes)),
    async finish() {
      const receipt = await send("finish");
      showWayBack(receipt.return_url);
      return receipt;
    },
  };
})();
