// The whole ranking, to sort and search. Only the rows in sight are in the document.

const ROWS_AT_FIRST = 15;
const MORE_ROWS = 100;
const collator = new Intl.Collator("en", { numeric: true });

/** `compare` gives the order that a first click on the heading asks for, which is `direction`. */
function columnsOf(level) {
  const largestFirst = (heading, value, cell = (row) => grouped(value(row))) => (
    { heading, cell, isNumber: true, direction: "descending", compare: (a, b) => value(b) - value(a) }
  );
  const name = (row) => [opener(row), element("span", { className: "where" }, row.where)];
  return [
    { ...RANKED, direction: "ascending", compare: (a, b) => a.rank - b.rank },
    { heading: capitalised(level.kind), cell: name, direction: "ascending", compare: (a, b) => collator.compare(a.short, b.short) },
    largestFirst("Score", (row) => row.score, scoreText),
    level.rows.some((row) => row.lines) && largestFirst("Lines", (row) => row.lines),
    "complexity" in level.rows[0] && largestFirst("Max cyclomatic", (row) => row.complexity),
    "fixes" in level.rows[0] && largestFirst("Past fixes", (row) => row.fixes),
    { heading: "Why", cell: (row) => row.reasons },
  ].filter(Boolean);
}

function startTable(levels, first) {
  const [table, search, changedOnly] = ["rows", "search", "changed-only"].map(byId);
  let level, columns, sortedBy, isReversed, found;

  function showMore(count) {
    const body = table.tBodies[0];
    body.append(...found.slice(body.rows.length, body.rows.length + count).map((row) => tableRow(columns, row)));
    const matching = found.length < level.rows.length ? `${grouped(found.length)} matching, among ` : "";
    const showing = `Showing ${grouped(body.rows.length)} of ${matching}${counted(level.rows.length, level)}.`;
    byId("found").textContent = found.length ? showing : `No ${level.kind} matches.`;
    byId("more").hidden = body.rows.length === found.length;
  }

  function draw() {
    const words = search.value.toLowerCase().split(/\s+/);
    const text = (row) => (row.text ??= `${row.name} ${row.where} ${row.reasons}`.toLowerCase());
    found = level.rows.filter((row) => (row.listed || !changedOnly?.checked) && words.every((word) => !word || text(row).includes(word)));
    found.sort(isReversed ? (a, b) => sortedBy.compare(b, a) : sortedBy.compare);
    const ascends = (sortedBy.direction === "ascending") !== isReversed;
    for (const [at, cell] of [...table.tHead.rows[0].cells].entries()) {
      cell.ariaSort = columns[at] !== sortedBy ? null : ascends ? "ascending" : "descending";
    }
    table.tBodies[0].replaceChildren();
    showMore(ROWS_AT_FIRST);
  }

  function sortBy(column) {
    isReversed = column === sortedBy && !isReversed;
    sortedBy = column;
    draw();
  }

  function choose(chosen) {
    [level, columns] = [chosen, columnsOf(chosen)];
    const sorter = (column) => element("button", { type: "button", onclick: () => sortBy(column) }, column.heading);
    const headings = columns.map((column) => headingCell(column, column.compare ? sorter(column) : column.heading));
    table.tHead.replaceChildren(element("tr", {}, headings));
    for (const [at, button] of [...byId("levels").children].entries()) button.ariaPressed = levels[at] === level;
    sortBy(columns[0]);
  }

  const switcher = (each) => element("button", { type: "button", onclick: () => choose(each) }, capitalised(each.plural));
  byId("levels").append(...levels.map(switcher));
  byId("more").onclick = () => showMore(MORE_ROWS);
  search.oninput = draw;
  changedOnly?.addEventListener("change", draw);
  choose(first);
}
