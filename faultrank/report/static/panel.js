// What the drawer tells of one row of a ranking. The shapes of `details` are declared in details.py.

const MOST_FEATURES_SHOWN = 10;
const MEMBERS_AT_FIRST = 10;

const rounded = (value) => (Math.abs(value) < 100 ? +value.toPrecision(3) : Math.round(value));
const span = ({ line, end }) => (line ? `${line}–${end}` : "");
const numberColumn = (heading, value) => ({ heading, isNumber: true, cell: (item) => grouped(value(item)) });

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
  const reasons = row.reasons ? `${capitalised(row.reasons)}.` : "It is too far down the plan to have its reasons in this page.";
  return part("Why", element("p", {}, reasons));
}

function measures(row) {
  const order = new Set([...(row.raised_by ?? []), ...row.values.keys()]);
  const shown = [...order].filter((at) => row.values[at] !== null).slice(0, MOST_FEATURES_SHOWN);
  const bar = ({ share }) => element("span", { className: "standing", style: `--share: ${share}` });
  const columns = [
    { heading: "Measure", cell: ({ label, name }) => element("span", { title: name }, capitalised(label)) },
    numberColumn("Here", ({ value }) => rounded(value)),
    numberColumn(`Median ${row.level.kind}`, ({ median }) => rounded(median)),
    { heading: `Among the ${row.level.plural}`, cell: bar },
    { heading: "Place", cell: ({ place }) => place, isNumber: true },
  ];
  const key = row.raised_by ? "Those in bold raise the score most." : "No measure stands out.";
  const gaps = row.values.includes(null) ? " Some could not be taken, and were estimated from size." : "";
  const fades = shown.some((at) => /recent/i.test(row.level.features[at].label)) ? " “Recent” counts an older change for less, so it comes in fractions." : "";
  return part("What the model measured", smallTable(columns, shown.map((at) => standing(row, at))), element("small", {}, key + fades + gaps));
}

function members(rows, showsAll) {
  const [{ level }] = rows;
  const columns = [
    { heading: capitalised(level.kind), cell: opener },
    rows[0] instanceof Method ? { heading: "At lines", isNumber: true, cell: span } : RANKED,
    { heading: "Score", isNumber: true, cell: scoreText },
    ...figureColumns(rows),
  ];
  const byRisk = [...rows].sort((a, b) => b.score - a.score);
  const shown = showsAll ? byRisk : byRisk.slice(0, MEMBERS_AT_FIRST);
  const showAll = () => {
    history.replaceState({ ...history.state, edit: "members" }, ""); // it is the same panel, so no step for Back
    go({ members: "all" }, { edit: "members" });
  };
  const more = shown.length < rows.length && element("button", { type: "button", onclick: showAll }, `Show all ${grouped(rows.length)}`);
  return part(`Its ${counted(rows.length, level)}, the riskiest first`, smallTable(columns, shown), element("small", {}, level.meaning), more);
}

function mandelbugs({ level, mandelbug: { rank, constructs, checking } }) {
  const advice = `${capitalised(constructs)}.${checking && ` Check by ${checking}.`}`;
  return part(`Mandelbugs: rank ${grouped(rank)} of ${grouped(level.rows.length)}`, element("p", {}, advice));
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
    fixes(row),
    links(row, "Uses", "References", row.details.uses),
    links(row, "Is used by", "References", row.details.used_by),
    links(row, "Changes together with", "Shared commits", row.details.changes_with),
  ];
}

function about(row, showsAll) {
  const isMethod = row instanceof Method;
  const facts = [
    `Rank ${grouped(row.rank)} of ${counted(row.level.rows.length, row.level)}`,
    row.lines && `${several(row.lines, "line")} of code`,
    isMethod && row.fixes != null && `${counted(row.fixes, { kind: "fix", plural: "fixes" })} in ${data.fix_years} years`,
    testedNote(row),
    data.since && row.listed && `${isMethod ? "its file has " : ""}changed since ${data.since}`,
  ];
  const within = row.above ? [" · in ", opener(row.above)] : [];
  return [
    element("p", { className: "where" }, isMethod && row.line ? `${row.above.name}, lines ${span(row)}` : row.name),
    element("p", {}, swatch(`band-${bandOf(row)}`), dotted(facts), within),
    element("p", { className: "where" }, row.level.meaning.replace("Score", `Score ${scoreText(row)}`)),
    Boolean(row.details?.problem) && element("p", { className: "caveat" }, `Not fully measured: ${row.details.problem}.`),
    why(row),
    Boolean(row.check) && part("What to check", element("p", {}, `${capitalised(row.check)}.`)),
    ...[row.methods, row.members].map((rows) => rows && members(rows, showsAll)),
    Boolean(row.mandelbug?.constructs) && mandelbugs(row),
    ...(row.details ? aboutFile(row) : []),
    row.values && measures(row),
  ];
}
