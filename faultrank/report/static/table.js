// The sortable, searchable table of the whole ranking. Only the rows that are shown are in the document.

const ROWS_AT_FIRST = 15;
const collator = new Intl.Collator("en", { numeric: true });

/** Returns a level's columns. `compare` and `direction` give the order after a first click on the heading. */
function columnsOf(level) {
  const largestFirst = (column) => ({ ...column, direction: "descending", compare: (a, b) => (b[column.key] ?? -1) - (a[column.key] ?? -1) });
  const changed = (row) => Boolean(data.since) && row.listed && element("span", { className: "changed-tag" }, "changed");
  const name = (row) => [opener(row), changed(row), hazardTag(row), element("span", { className: "where" }, row.where)];
  return [
    { ...RANK_COLUMN, key: "rank", direction: "ascending", compare: (a, b) => a.rank - b.rank },
    { key: "name", heading: capitalised(level.kind), cell: name, direction: "ascending", compare: (a, b) => collator.compare(a.short, b.short) },
    ...[{ key: "score", heading: "Score", isNumber: true, cell: scoreText }, ...numericColumns(level.rows)].map(largestFirst),
    { heading: "Why", cell: (row) => row.reasons },
  ];
}

/** Returns the first `count` rows in the order of `compare`, without sorting the rest. Ties keep their order. */
function sortedTop(rows, count, compare) {
  let kept = [];
  let last;
  for (const row of rows) {
    if (last && compare(row, last) >= 0) continue;
    if (kept.push(row) < 2 * count) continue;
    kept = kept.sort(compare).slice(0, count);
    last = kept.at(-1);
  }
  return kept.sort(compare).slice(0, count);
}

/** Sets up the table, its search box and its buttons for the levels. It opens at the level `first`. */
function startTable(levels, first) {
  const [table, search, changedOnly] = ["rows", "search", "changed-only"].map(byId);
  const change = (changes, state) => navigate({ ...changes, rows: null, at: "table" }, state);
  let level, found, compare;

  const list = growingList({
    key: "rows",
    holder: table.tBodies[0],
    button: byId("more"),
    atFirst: ROWS_AT_FIRST,
    draw: (from, to) => sortedTop(found, to, compare).slice(from).map((row) => tableRow(level.columns, row)),
    onShown(count) {
      const among = found.length < level.rows.length ? `${formatNumber(found.length)} matching, among ` : "";
      byId("found").textContent = count ? `Showing ${formatNumber(count)} of ${among}${counted(level.rows.length, level)}.` : "Nothing matches.";
    },
  });

  function sortBy({ key }) {
    change({ sort: (address().get("sort") ?? "rank") === key ? `${key}-reversed` : key });
  }

  function drawHeadings() {
    const sorter = (column) => element("button", { type: "button", onclick: () => sortBy(column) }, column.heading);
    level.columns ??= columnsOf(level);
    table.tHead.replaceChildren(element("tr", {}, level.columns.map((column) => headingCell(column, column.key ? sorter(column) : column.heading))));
    byId("meaning").textContent = level.meaning;
  }

  watch(["level", "sort", "find", "unchanged"], ({ level: kind, sort, find, unchanged }) => {
    if (search.value !== (find ?? "")) search.value = find ?? "";
    if (changedOnly) changedOnly.checked = unchanged === null;
    const words = wordsToFind(search.value, (all) => levels.some(({ rows }) => searchRows(rows, all).length));
    const listed = ({ rows }) => (changedOnly?.checked ? rows.filter((row) => row.listed) : rows);
    const matches = new Map(levels.map((each) => [each, searchRows(listed(each), words)]));
    const closenessOf = (row) => (words.length ? row.closeness : 0);
    // Show the level that the reader chose if it has a match, and otherwise the level with the closest match.
    const chosen = levels.find((each) => each.kind === kind);
    const best = (each) => matches.get(each).reduce((least, row) => Math.min(least, closenessOf(row)), Infinity);
    const before = level;
    level = matches.get(chosen)?.length ? chosen : [chosen ?? first, ...levels].reduce((a, b) => (best(b) < best(a) ? b : a));
    found = matches.get(level);
    if (level !== before) drawHeadings();
    for (const [at, each] of levels.entries()) {
      const text = capitalised(each.plural) + (words.length ? ` (${formatNumber(matches.get(each).length)})` : "");
      Object.assign(byId("levels").children[at], { textContent: text, ariaPressed: each === level });
    }

    const [key, reversed] = (sort ?? "rank").split("-");
    const column = level.columns.find((each) => each.key === key) ?? level.columns[0];
    const isReversed = Boolean(reversed) && column.key === key;
    compare = isReversed ? (a, b) => column.compare(b, a) : column.compare;
    if (column.key === "rank" && !isReversed) compare = (a, b) => closenessOf(a) - closenessOf(b) || a.rank - b.rank;
    const direction = (column.direction === "ascending") !== isReversed ? "ascending" : "descending";
    for (const [at, cell] of [...table.tHead.rows[0].cells].entries()) cell.ariaSort = level.columns[at] === column ? direction : null;
    list.start(found.length);
  });
  watch(["rows"], list.update);

  byId("levels").append(...levels.map(({ kind }) => element("button", { type: "button", onclick: () => change({ level: kind }) })));
  search.oninput = () => change({ find: search.value || null }, { edit: "search" });
  changedOnly?.addEventListener("change", () => change({ unchanged: changedOnly.checked ? null : "shown" }));
}
