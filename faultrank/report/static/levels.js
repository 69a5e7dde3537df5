// The rows of a ranking at each level: method, class, file and module. rows.py and methods.py declare their structure.

const BANDS = [
  { share: 0.02, name: "top 2%" },
  { share: 0.05, name: "top 5%" },
  { share: 0.1, name: "top 10%" },
  { share: 0.25, name: "top 25%" },
  { share: 1, name: "the rest" },
];

const bandOf = (row) => BANDS.findIndex(({ share }) => row.rank <= Math.ceil(share * row.level.rows.length));
const scoreText = (row) => row.score.toFixed(row.level.decimals);
const RANK_COLUMN = { heading: "Rank", isNumber: true, cell: (row) => [formatNumber(row.rank), " ", swatch(`band-${bandOf(row)}`)] };

/** The row of one method. It reads its values from shared arrays, because a page may have to create 150,000 of these. */
class Method {
  constructor(level, at, above) {
    this.level = level;
    this.at = at;
    this.above = above;
  }
  get rank() { return this.at + 1; }
  get short() { return this.level.name[this.at]; }
  get owner() { return this.level.owners[this.level.owner[this.at]]; }
  get where() { return `${this.above.name}:${this.line ?? 1}`; }
  get name() { return `${this.where}: ${this.short}`; }
  get line() { return this.level.line[this.at]; }
  get end() { return this.level.end[this.at]; }
  get lines() { return this.level.lines[this.at] ?? 0; }
  get risk() { return this.level.risk[this.at]; }
  get score() { return this.risk; }
  get fixes() { return this.level.fixes[this.at]; }
  get tests() { return this.level.tests?.[this.at]; }
  get coverage() { return this.level.coverage?.[this.at]; }
  get reasons() { return this.level.words[this.at]?.[0] ?? ""; }
  get check() { return this.level.words[this.at]?.[1]; }
  get listed() { return this.above.listed; }
}

/** Gives each row its `level`, the row `above` it, and its `members` or `methods`. Returns the levels, finest first. */
function linkLevels(levels, methods) {
  for (const [at, level] of levels.entries()) {
    for (const row of level.rows) {
      row.level = level;
      row.above = levels[at + 1]?.rows[row.parent];
      if (row.above) (row.above.members ??= []).push(row);
    }
  }
  if (!methods) return levels;
  const files = levels.find((level) => level.kind === "file").rows;
  const level = { ...methods, kind: "method", plural: "methods" };
  level.rows = methods.file.map((file, at) => new Method(level, at, files[file]));
  for (const row of level.rows) (row.above.methods ??= []).push(row);
  return [level, ...levels];
}

/** Returns the numeric columns that these rows have values for. `key` names the row's field, and the sort in the URL. */
function numericColumns(rows) {
  const columns = [
    { key: "lines", heading: "Lines of code", text: formatNumber },
    { key: "fixes", heading: `Fixes in ${data.fix_years} years`, text: formatNumber },
    { key: "tests", heading: "Test files that name its class", text: formatNumber },
    { key: "coverage", heading: "Lines covered", text: (share) => (share ? percent(share) : "0%") },
  ];
  return columns
    .filter(({ key }) => rows.some((row) => (key === "lines" ? row.lines : row[key] != null)))
    .map(({ key, heading, text }) => ({ key, heading, isNumber: true, cell: (row) => (row[key] == null ? "" : text(row[key])) }));
}

/** Returns a note on how a row is tested: its coverage if known, or else the tests that name its class. */
function testedNote({ tests, coverage, level, owner }) {
  const warning = (text) => element("b", { className: "warning" }, text);
  if (coverage != null) return coverage ? `tests run ${percent(coverage)} of its lines` : warning("no test runs any of its lines");
  if (tests == null) return null;
  const subject = owner ? "its top-level class" : "it";
  if (tests) return `${countOf(tests, "test file")} name${tests === 1 ? "s" : ""} ${subject}`;
  return level.warns_of_no_tests ? warning(`no test file names ${subject}`) : null;
}
