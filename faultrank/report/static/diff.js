// The main script of the `diff` report. The structure of `data` is declared in diff.py.

const ITEMS_AT_FIRST = 20;
const MORE_ITEMS = 100;
const MOST_ITEMS_PRINTED = 300;

const data = await unpackData(byId("data"));
const files = { kind: "file", plural: "files" };
files.rows = data.files.map((file, at) => ({ rise: 0, ...file, level: files, rank: at + 1 }));
const items = data.items.map(([rank, file, line, [name, change, lines, risk, tests], findings]) => ({ rank, file, line, name, change, lines, risk, tests, findings }));
for (const row of files.rows) for (const at of row.items ?? []) items[at].row = row;

/** Returns a table of changed methods, with their findings. */
function itemTable(some, withFile) {
  const place = ({ row, file, line }) => element("span", { className: "where" }, withFile && row.name === file ? [opener(row), `, line ${line}`] : `${row.name === file ? "line " : `${file}:`}${line}`);
  const findings = (item) => item.findings.length > 0 && element("ul", { className: "findings" }, item.findings.map((words) => element("li", {}, withCode(capitalised(words)))));
  const columns = [
    { heading: "Order", isNumber: true, cell: (item) => formatNumber(item.rank) },
    { heading: "Method, and what to check", cell: (item) => [element("b", {}, breakable(item.name)), " ", place(item), findings(item)] },
    { heading: "Change", cell: (item) => item.change },
    { heading: "Lines added, deleted", label: "Lines:", isNumber: true, cell: (item) => item.lines },
    some.some((item) => item.risk) && { heading: "Risk", label: "Risk:", isNumber: true, cell: (item) => item.risk },
    some.some((item) => item.tests) && { heading: "Tests", cell: ({ tests }) => (/^[A-Z]/.test(tests) ? element("b", { className: "warning" }, tests.toLowerCase()) : tests) },
  ].filter(Boolean);
  const table = smallTable(columns, some);
  table.classList.add("methods");
  return table;
}

/** Sets up the list of methods to review, with its filter and its "Show more" button. */
function startItems() {
  const only = byId("findings-only");
  let listed, shown;

  function show(count) {
    shown = Math.min(count, listed.length);
    byId("items").replaceChildren(shown ? itemTable(listed.slice(0, shown), true) : "");
    byId("found").textContent = shown ? `Showing ${formatNumber(shown)} of ${formatNumber(listed.length)}.` : "There are no findings.";
    byId("more").hidden = shown === listed.length;
  }

  watch(["only", "rows"], (given) => {
    only.checked = given.only !== null;
    listed = only.checked ? items.filter((item) => item.findings.length) : items;
    show(Math.max(parseInt(given.rows) || 0, ITEMS_AT_FIRST));
  });
  only.onchange = () => navigate({ only: only.checked ? "findings" : null, rows: null, at: "review" });
  byId("more").onclick = () => {
    const [firstNew, place] = [shown, scrollY];
    navigate({ rows: shown + MORE_ITEMS }, { edit: "more" });
    // The reader continues at the first new row, which is where the button was.
    Object.assign(byId("items").querySelector("tbody").rows[firstNew], { tabIndex: -1 }).focus({ preventScroll: true });
    scrollTo(0, place);
  };
  expandForPrinting(() => shown, show, MOST_ITEMS_PRINTED);
}

/** Returns the CSS class that colours these files by how their risk changed. */
function classOf(rows) {
  const rise = total(rows, (row) => row.rise);
  if (!rise) return rows.some((row) => row.words) ? "steady" : "unchanged";
  return `${rise > 0 ? "rose" : "fell"}${Math.abs(rise) > data.much ? "-much" : ""}`;
}

startMap(files, data.subject, {
  legend: data.legend,
  folderOf: (row) => row.module,
  classOf,
  describeRow: (row) => row.words ?? "not changed",
  describeFolder: (rows) => `risk rose in ${countOf(rows.filter((row) => row.rise > 0).length, "file")} and fell in ${formatNumber(rows.filter((row) => row.rise < 0).length)}`,
});
startItems();
startDrawer([files], (row) => [
  element("p", { className: "where" }, row.name),
  element("p", {}, swatch(classOf([row])), `${capitalised(row.words ?? "not changed")}.`),
  row.methods && element("p", {}, `Caused by ${row.methods}.`),
  row.items && titledSection("What changed, in the order to review it", itemTable(row.items.map((at) => items[at]), false)),
]);
startAddress();
