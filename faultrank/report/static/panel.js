// The drawer's content for one row of a ranking. The structure of `details` is declared in file_panels.py.

const MOST_FEATURES_SHOWN = 10;
const ROWS_IN_A_PANEL = 10;

const rounded = (value) => (Math.abs(value) < 100 ? +value.toPrecision(3) : Math.round(value));
const span = ({ line, end }) => (line ? `${line}–${end}` : "");
const numberColumn = (heading, value) => ({ heading, isNumber: true, cell: (item) => formatNumber(value(item)) });

/** Returns a table of the first items, and a button that shows them all. `key` is one of PANEL_LISTS. */
function longTable(key, columns, items) {
  const table = smallTable(columns, []);
  const button = element("button", { type: "button" }, `Show all ${formatNumber(items.length)}`);
  const draw = (from, to) => items.slice(from, to).map((item) => tableRow(columns, item));
  growingList({ key, holder: table.querySelector("tbody"), button, atFirst: ROWS_IN_A_PANEL, step: Infinity, draw }).start(items.length);
  return [table, button];
}

/** Compares one of a row's metrics with the other rows of its level: the median, and the row's percentile. */
function percentileOf(row, at) {
  const value = row.values[at];
  const all = Float64Array.from(row.level.rows.map((each) => each.values[at]).filter((each) => each !== null)).sort();
  const median = (all[(all.length - 1) >> 1] + all[all.length >> 1]) / 2;
  const [below, upTo] = [all.indexOf(value), all.lastIndexOf(value) + 1];
  const share = (count) => `${Math.ceil((100 * count) / all.length)}%`;
  const place = value > median ? `top ${share(all.length - below)}` : value < median ? `lowest ${share(upTo)}` : "typical";
  const className = row.raised_by?.includes(at) ? "raises" : "";
  return { ...row.level.features[at], value, median, place, share: below / all.length, className };
}

function reasonsSection(row) {
  const reasons = row.reasons ? `${capitalised(row.reasons)}.` : "Its reasons are not in this page, because it is far down the plan.";
  return titledSection("Why", element("p", {}, reasons));
}

function metricsSection(row) {
  const order = new Set([...(row.raised_by ?? []), ...row.values.keys()]);
  const shown = [...order].filter((at) => row.values[at] !== null).slice(0, MOST_FEATURES_SHOWN);
  const bar = ({ share }) => element("span", { className: "standing", style: `--share: ${share}` });
  const columns = [
    { heading: "Metric", cell: ({ label, name }) => element("span", { title: name }, capitalised(label)) },
    numberColumn("Here", ({ value }) => rounded(value)),
    numberColumn(`Median ${row.level.kind}`, ({ median }) => rounded(median)),
    { heading: `Among the ${row.level.plural}`, cell: bar },
    { heading: "Percentile", cell: ({ place }) => place, isNumber: true },
  ];
  const key = row.raised_by ? "Those in bold raise the score most." : "No metric stands out.";
  const gaps = row.values.includes(null) ? " Some could not be measured, and were estimated from size." : "";
  const fades = shown.some((at) => /recent/i.test(row.level.features[at].label)) ? " “Recent” metrics give older changes less weight, so they can be fractions." : "";
  return titledSection("What the model measured", smallTable(columns, shown.map((at) => percentileOf(row, at))), element("small", {}, `${key} “Top 5%” means that at most 5% of the ${row.level.plural} have so high a value.${fades}${gaps}`));
}

function membersSection(key, rows) {
  const [{ level }] = rows;
  const columns = [
    { heading: capitalised(level.kind), cell: opener },
    rows[0] instanceof Method ? { heading: "At lines", isNumber: true, cell: span } : RANK_COLUMN,
    { heading: "Score", isNumber: true, cell: scoreText },
    ...numericColumns(rows),
  ];
  const byRisk = [...rows].sort((a, b) => b.score - a.score);
  return titledSection(`Its ${counted(rows.length, level)}, the riskiest first`, ...longTable(key, columns, byRisk), element("small", {}, level.meaning));
}

function mandelbugSection({ level, mandelbug: { rank, constructs, checking } }) {
  const advice = constructs && `${capitalised(constructs)}.${checking && ` Check by ${checking}.`}`;
  return titledSection(`Mandelbugs: rank ${formatNumber(rank)} of ${formatNumber(level.rows.length)}`, element("p", {}, advice));
}

function fixesSection(title, fixes) {
  if (!fixes?.length) return titledSection(title, element("p", {}, fixes ? "None found." : "There is no history to read."));
  const columns = [
    { heading: "Date", cell: ([date]) => element("time", {}, date) },
    { heading: "Commit", cell: ([, commit]) => element("code", {}, commit) },
    { heading: "Summary", cell: ([, , summary]) => summary },
  ];
  return titledSection(`${title}: ${formatNumber(fixes.length)}`, ...longTable("fixes", columns, fixes));
}

function relatedFilesSection({ level }, verb, unit, [count, strongest]) {
  const columns = [
    { heading: count > strongest.length ? "The closest" : "File", cell: ([at]) => opener(level.rows[at]) },
    numberColumn(unit, ([, shared]) => shared),
    { ...RANK_COLUMN, cell: ([at]) => RANK_COLUMN.cell(level.rows[at]) },
  ];
  return count > 0 && titledSection(`${verb} ${counted(count, level)}`, smallTable(columns, strongest));
}

function aboutFile(row) {
  return [
    fixesSection(`Fixes in ${data.fix_years} years`, row.details.fixes),
    relatedFilesSection(row, "Uses", "References", row.details.uses),
    relatedFilesSection(row, "Is used by", "References", row.details.used_by),
    relatedFilesSection(row, "Changes together with", `Shared commits in ${data.fix_years} years`, row.details.changes_with),
  ];
}

/** Returns everything that the drawer shows about a row. */
function about(row) {
  const isMethod = row instanceof Method;
  const facts = [
    `Rank ${formatNumber(row.rank)} of ${counted(row.level.rows.length, row.level)}`,
    row.lines && `${countOf(row.lines, "line")} of code`,
    isMethod && row.fixes != null && `${counted(row.fixes, { kind: "fix", plural: "fixes" })} in ${data.fix_years} years`,
    testedNote(row),
    data.since && row.listed && `${isMethod ? "its file has " : ""}changed since ${data.since}`,
  ];
  const within = row.above ? [" · in ", opener(row.above)] : [];
  return [
    element("p", { className: "where" }, isMethod && row.line ? `${row.above.name}, lines ${span(row)}` : row.name),
    element("p", {}, swatch(`band-${bandOf(row)}`), joinWithDots(facts), within),
    element("p", { className: "where" }, row.level.meaning.replace("Score", `Score ${scoreText(row)}`)),
    Boolean(row.details?.problem) && element("p", { className: "caveat" }, `Not fully measured: ${row.details.problem}.`),
    reasonsSection(row),
    !row.check && row.hazards && titledSection(countOf(row.hazards.length, "hazard"), element("ol", { className: "hazard-list" }, row.hazards.map(hazardItem))),
    Boolean(row.check) && titledSection("What to check", element("p", {}, withCode(`${capitalised(row.check)}.`))),
    isMethod && row.fixes > 0 && fixesSection(`Fixes in ${data.fix_years} years`, row.above.details.method_fixes[row.at]),
    ...["methods", "members"].map((key) => row[key] && membersSection(key, row[key])),
    Boolean(row.mandelbug?.constructs) && mandelbugSection(row),
    ...(row.details ? aboutFile(row) : []),
    row.values && metricsSection(row),
  ];
}
