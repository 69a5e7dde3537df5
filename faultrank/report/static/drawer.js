// The drawer: a side panel that shows the details of the row named in the URL.

const PANEL_LISTS = { members: null, methods: null, fixes: null }; // the URL's keys for lists that belong to one panel
const isFirstClick = (event) => event.detail <= 1; // the second of a double click lands on what the first one opened

/** Opens a row in the drawer. The URL has its rank, for a quick lookup, and its name, which also works in a later report. */
function openRow(row) {
  const open = `${row.level.kind}:${row.rank}:${row.name}`;
  if (open !== address().get("open")) navigate({ open, ...PANEL_LISTS }, { hasEarlierPanel: byId("drawer").open });
}

/** Returns the row that the URL's `open` value names, or undefined. */
function rowNamed(levels, open) {
  const [, kind, rank, name] = open?.match(/^(\w+):(\d+):(.*)$/s) ?? [];
  const rows = levels.find((level) => level.kind === kind)?.rows ?? [];
  return rows[rank - 1] && rows[rank - 1].name === name ? rows[rank - 1] : rows.find((row) => row.name === name);
}

/** Sets up the drawer. `about(row)` returns its content, or a promise of it. */
function startDrawer(levels, about) {
  const drawer = byId("drawer");
  const button = (text, act) => element("button", { type: "button", onclick: (event) => isFirstClick(event) && act() }, text);
  let wanted;

  watch(["open"], async ({ open }) => {
    const { hasEarlierPanel, panelScroll } = history.state ?? {};
    const row = (wanted = rowNamed(levels, open));
    if (!row) return drawer.close();
    const content = await about(row);
    if (row !== wanted) return;
    const title = element("h2", { id: "drawer-title", tabIndex: -1 }, row.short);
    const header = element("header", {}, title, hasEarlierPanel && button("Back", () => history.back()), button("Close", () => drawer.close()));
    drawer.replaceChildren(element("div", {}, header, content));
    if (!drawer.open) drawer.showModal();
    title.focus({ preventScroll: true });
    drawer.scrollTop = panelScroll ?? 0;
  });

  drawer.onclose = () => wanted && !drawer.open && navigate({ open: null, ...PANEL_LISTS });
  // Close on a click on the backdrop. The press must start there too, because a text selection can end there.
  let pressed;
  drawer.onpointerdown = ({ target }) => (pressed = target);
  drawer.onclick = (event) => event.target === drawer && pressed === drawer && isFirstClick(event) && drawer.close();
  document.addEventListener("click", (event) => {
    const { kind, rank } = event.target.dataset ?? {};
    if (rank && isFirstClick(event)) openRow(levels.find((level) => level.kind === kind).rows[rank - 1]);
  });
}
