// Keeps the page's state (the open row, the zoom, the sort and the budget) in the URL's hash, so that Back, a reload and
// a shared link restore it. Scroll positions are kept in the browser's history entry.

const watchers = [];
let saveScrollTimer;

/** Returns the state in the URL's hash. A plain anchor such as #map becomes the key `at`. */
function address() {
  const text = location.hash.slice(1);
  return new URLSearchParams(!text || text.includes("=") ? text : { at: text });
}

/** Calls `draw` with the values of these keys when the page starts, and whenever one of them changes. */
function watch(keys, draw) {
  watchers.push({ keys, draw });
}

/** Calls each watcher whose keys have changed since it was last called. */
function redraw() {
  const now = address();
  for (const watcher of watchers) {
    const values = Object.fromEntries(watcher.keys.map((key) => [key, now.get(key)]));
    if (JSON.stringify(values) === watcher.drawn) continue;
    watcher.drawn = JSON.stringify(values);
    watcher.draw(values);
  }
}

function saveScroll() {
  clearTimeout(saveScrollTimer);
  history.replaceState({ ...history.state, scroll: scrollY, panelScroll: byId("drawer").scrollTop }, "");
}

/** Returns the URL's hash with these keys changed. A value of null removes its key. */
function hashWith(changes) {
  const next = address();
  for (const [key, value] of Object.entries(changes)) value === null ? next.delete(key) : next.set(key, value);
  return `#${String(next).replaceAll("%2F", "/").replaceAll("%3A", ":")}`;
}

/** Changes keys of the state in the current history entry, so that Back does not stop there. */
function amendAddress(changes) {
  history.replaceState({ ...history.state, scroll: scrollY }, "", hashWith(changes));
  redraw();
}

/**
 * Changes keys of the state, adds a history entry and redraws. Consecutive changes with the same `state.edit`, such as
 * typing, share one history entry.
 */
function navigate(changes, state = {}) {
  const hash = hashWith(changes);
  if (hash === hashWith({})) return;
  saveScroll();
  if (state.edit && state.edit === history.state.edit) history.replaceState(history.state, "", hash);
  else history.pushState({ ...state, scroll: scrollY }, "", hash);
  redraw();
}

/** Redraws the page and restores its scroll position, after loading or after Back or Forward. */
function restoreState() {
  clearTimeout(saveScrollTimer);
  redraw();
  if (history.state) scrollTo(0, history.state.scroll);
  else byId(address().get("at"))?.scrollIntoView();
}

/** Draws the state in the URL, and starts to follow its changes. Call it after every `watch`. */
function startAddress() {
  history.scrollRestoration = "manual";
  addEventListener("popstate", restoreState);
  addEventListener("pagehide", saveScroll);
  const later = () => {
    clearTimeout(saveScrollTimer);
    saveScrollTimer = setTimeout(saveScroll, 150);
  };
  document.addEventListener("scroll", later, { capture: true });
  for (const link of document.querySelectorAll('a[href^="#"]')) {
    link.onclick = (event) => {
      const section = byId(link.hash.slice(1));
      event.preventDefault();
      navigate({ at: section.id });
      section.scrollIntoView();
      Object.assign(section, { tabIndex: -1 }).focus({ preventScroll: true }); // so that Tab continues from this section
    };
  }
  restoreState();
}
