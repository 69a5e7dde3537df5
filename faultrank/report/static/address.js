// Where the reader is: the open row, the zoom, the sort and the budget. It is all in the address, so that Back, a reload
// and a shared link bring it back. How far things were scrolled is kept beside it, in the history's entry.

const watchers = [];
let rememberSoon;

function address() {
  const text = location.hash.slice(1);
  return new URLSearchParams(!text || text.includes("=") ? text : { at: text });
}

/** Calls `draw` with the values of these keys when the page starts, and whenever one of them changes. */
function watch(keys, draw) {
  watchers.push({ keys, draw });
}

function redraw() {
  const now = address();
  for (const watcher of watchers) {
    const values = Object.fromEntries(watcher.keys.map((key) => [key, now.get(key)]));
    if (JSON.stringify(values) === watcher.drawn) continue;
    watcher.drawn = JSON.stringify(values);
    watcher.draw(values);
  }
}

function remember() {
  clearTimeout(rememberSoon);
  history.replaceState({ ...history.state, scroll: scrollY, panelScroll: byId("drawer").scrollTop }, "");
}

/** A value of null drops its key. Steps in a row with the same `edit`, such as typing, are one step for Back. */
function go(changes, state = {}) {
  const next = address();
  for (const [key, value] of Object.entries(changes)) value === null ? next.delete(key) : next.set(key, value);
  if (String(next) === String(address())) return;
  remember();
  const hash = `#${String(next).replaceAll("%2F", "/").replaceAll("%3A", ":")}`;
  if (state.edit && state.edit === history.state.edit) history.replaceState(history.state, "", hash);
  else history.pushState({ ...state, scroll: scrollY }, "", hash);
  redraw();
}

function arrive() {
  clearTimeout(rememberSoon);
  redraw();
  if (history.state) scrollTo(0, history.state.scroll);
  else byId(address().get("at"))?.scrollIntoView();
}

function startAddress() {
  history.scrollRestoration = "manual";
  addEventListener("popstate", arrive);
  addEventListener("pagehide", remember);
  const later = () => {
    clearTimeout(rememberSoon);
    rememberSoon = setTimeout(remember, 150);
  };
  document.addEventListener("scroll", later, { capture: true });
  for (const link of document.querySelectorAll('a[href^="#"]')) {
    link.onclick = (event) => {
      const section = byId(link.hash.slice(1));
      event.preventDefault();
      go({ at: section.id });
      section.scrollIntoView();
      Object.assign(section, { tabIndex: -1 }).focus({ preventScroll: true }); // Tab goes on from there
    };
  }
  arrive();
}
