// Everything about one row, in a panel at the side. The shapes of `details` are declared in details.py.

const MOST_FEATURES_SHOWN = 10;
const MOST_MEMBERS_SHOWN = 15;

const rounded = (value) => (Math.abs(value) < 100 ? +value.toPrecision(3) : Math.round(value));
const numberColumn = (heading, value) => ({ heading, isNumber: true, cell: (item) => grouped(value(item)) });

function smallTable(columns, items) {
  const head = element("tr", {}, columns.map((column) => headingCell(column, column.heading)));
  const body = items.map((item) => Object.assign(tableRow(columns, item), { className: item.className ?? "" }));
  return element("table", {}, element("thead", {}, head), element("tbody", {}, body));
}

function part(title, ...content) {
  return element("section", {}, element("h3", {}, title), ...content);
}

/** Where one of a row's values stands among those of its level. */
function standing(row, at) {
  const value = row.values[at];
  const all = Float64Array.from(row.level.rows.map((each) => each.values[at]).filter((each) => each !== null)).sort();
  const median = (all[(all.length - 1) >> 1] + all[all.length >> 1]) / 2;
  const [below, upTo] = [all.indexOf(value), all.lastIndexOf(value) + 1];
  const share = (count) => `${Math.ceil((100 * count) / all.length)}%`;
  const place = value > median ? `top ${share(all.length - below)}` : value < median ? `lowest ${share(upTo)}` : "typical";
  const className = row.raised_by?.includes(at) ? "raises" : "";
  return { ...row.level.features[at], value, median, place, share: below / all.length, className };
}

function why(row) {
  if (!row.values) return part("Why", element("p", {}, row.reasons));
  const order = new Set([...(row.raised_by ?? []), ...row.values.keys()]);
  const shown = [...order].filter((at) => row.values[at] !== null).slice(0, MOST_FEATURES_SHOWN);
  const bar = ({ share }) => element("span", { className: "standing", style: `--share: ${share}` });
  const columns = [
    { heading: "Measure", cell: ({ label, name }) => element("span", { title: name }, capitalised(label)) },
    numberColumn("Here", ({ value }) => rounded(value)),
    numberColumn("Median", ({ median }) => rounded(median)),
    { heading: `Among the ${row.level.plural}`, cell: bar },
    { heading: "Place", cell: ({ place }) => place, isNumber: true },
  ];
  const key = row.raised_by ? "Those in bold raise the score most." : "No measure stands out.";
  const gaps = row.values.includes(null) ? " Some could not be taken, and were estimated from size." : "";
  return part("Why", smallTable(columns, shown.map((at) => standing(row, at))), element("small", {}, key + gaps));
}

function members({ members: rows }) {
  const [{ level }] = rows;
  const columns = [
    { heading: capitalised(level.kind), cell: opener },
    RANKED,
    { heading: "Score", isNumber: true, cell: scoreText },
    numberColumn("Lines", (row) => row.lines),
  ];
  const title = `${rows.length > MOST_MEMBERS_SHOWN ? "The riskiest of its" : "Its"} ${counted(rows.length, level)}`;
  return part(title, smallTable(columns, rows.slice(0, MOST_MEMBERS_SHOWN)));
}

function mandelbugs({ level, mandelbug: { rank, constructs, checking } }) {
  const advice = `${capitalised(constructs)}.${checking && ` Check by ${checking}.`}`;
  return part(`Mandelbugs: rank ${grouped(rank)} of ${grouped(level.rows.length)}`, element("p", {}, advice));
}

function methods({ details }) {
  const columns = [
    { heading: "Method", cell: ([name]) => name },
    { heading: "At line", isNumber: true, cell: ([, line]) => line },
    ...["Cyclomatic", "Nesting", "Length"].map((heading, at) => numberColumn(heading, (method) => method[at + 2])),
  ];
  return details.methods.length > 0 && part("Most complex methods", smallTable(columns, details.methods));
}

function fixes({ details: { fix_count: count, fixes: latest } }) {
  if (!count) return part("Past fixes", element("p", {}, count === null ? "There is no history to read." : "None found."));
  const columns = [
    { heading: "Date", cell: ([date]) => element("time", {}, date) },
    { heading: "Commit", cell: ([, commit]) => element("code", {}, commit) },
    { heading: "Summary", cell: ([, , summary]) => summary },
  ];
  return part(`Past fixes: ${count > latest.length ? `the latest ${latest.length} of ` : ""}${grouped(count)}`, smallTable(columns, latest));
}

function links({ level }, verb, unit, [count, strongest]) {
  const columns = [
    { heading: count > strongest.length ? "The closest" : "File", cell: ([at]) => opener(level.rows[at]) },
    numberColumn(unit, ([, shared]) => shared),
    { ...RANKED, cell: ([at]) => RANKED.cell(level.rows[at]) },
  ];
  return count > 0 && part(`${verb} ${counted(count, level)}`, smallTable(columns, strongest));
}

function aboutFile(row) {
  return [
    methods(row),
    fixes(row),
    links(row, "Uses", "References", row.details.uses),
    links(row, "Is used by", "References", row.details.used_by),
    links(row, "Changes together with", "Commits", row.details.changes_with),
  ];
}

function about(row) {
  const size = row.lines ? ` · ${grouped(row.lines)} lines` : "";
  const place = `Rank ${grouped(row.rank)} of ${counted(row.level.rows.length, row.level)} · score ${scoreText(row)}${size}`;
  return [
    element("p", { className: "where" }, row.name),
    element("p", {}, swatch(bandOf(row)), place, ...(row.above ? [" · in ", opener(row.above)] : [])),
    Boolean(row.details?.problem) && element("p", { className: "caveat" }, `Not fully measured: ${row.details.problem}.`),
    why(row),
    Boolean(row.mandelbug?.constructs) && mandelbugs(row),
    row.members && members(row),
    ...(row.details ? aboutFile(row) : []),
  ];
}

/** Returns the function that opens a row. */
function startDrawer(detailsOf) {
  const drawer = byId("drawer");
  let visited = [];

  async function show(trail) {
    visited = trail;
    const row = trail.at(-1);
    row.details ??= await detailsOf(row);
    const title = element("h2", { id: "drawer-title", tabIndex: -1 }, row.short);
    const back = trail.length > 1 && element("button", { type: "button", onclick: () => show(trail.slice(0, -1)) }, "Back");
    const close = element("button", { type: "button", onclick: () => drawer.close() }, "Close");
    drawer.replaceChildren(element("div", {}, element("header", {}, title, back, close), about(row)));
    if (!drawer.open) drawer.showModal();
    title.focus();
    drawer.scrollTop = 0;
  }

  drawer.addEventListener("click", ({ target }) => target === drawer && drawer.close()); // only its backdrop is bare
  return (row) => show(drawer.open ? [...visited, row] : [row]);
}
