// The panel at the side, which shows the row that the address names.

const isFirstClick = (event) => event.detail <= 1; // the second of a double click lands on what the first one opened

/** The rank finds a row at once. The name finds it in a later report, too. */
function openRow(row) {
  const open = `${row.level.kind}:${row.rank}:${row.name}`;
  if (open !== address().get("open")) go({ open, members: null }, { hasEarlierPanel: byId("drawer").open });
}

function rowNamed(levels, open) {
  const [, kind, rank, name] = open?.match(/^(\w+):(\d+):(.*)$/s) ?? [];
  const rows = levels.find((level) => level.kind === kind)?.rows ?? [];
  return rows[rank - 1] && rows[rank - 1].name === name ? rows[rank - 1] : rows.find((row) => row.name === name);
}

/** `about(row, showsAll)` gives the panel's content, or a promise of it. */
function startDrawer(levels, about) {
  const drawer = byId("drawer");
  const button = (text, act) => element("button", { type: "button", onclick: (event) => isFirstClick(event) && act() }, text);
  let wanted;

  watch(["open", "members"], async ({ open, members }) => {
    const { hasEarlierPanel, panelScroll } = history.state ?? {};
    const row = (wanted = rowNamed(levels, open));
    if (!row) return drawer.close();
    const content = await about(row, members !== null);
    if (row !== wanted) return;
    const title = element("h2", { id: "drawer-title", tabIndex: -1 }, row.short);
    const header = element("header", {}, title, hasEarlierPanel && button("Back", () => history.back()), button("Close", () => drawer.close()));
    drawer.replaceChildren(element("div", {}, header, content));
    if (!drawer.open) drawer.showModal();
    title.focus({ preventScroll: true });
    drawer.scrollTop = panelScroll ?? 0;
  });

  drawer.onclose = () => wanted && !drawer.open && go({ open: null, members: null });
  // Only its backdrop is bare. A drag that selects text can end there, but does not start there.
  let pressed;
  drawer.onpointerdown = ({ target }) => (pressed = target);
  drawer.onclick = (event) => event.target === drawer && pressed === drawer && isFirstClick(event) && drawer.close();
  document.addEventListener("click", (event) => {
    const { kind, rank } = event.target.dataset ?? {};
    if (rank && isFirstClick(event)) openRow(levels.find((level) => level.kind === kind).rows[rank - 1]);
  });
}
