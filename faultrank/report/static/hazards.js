// The hazards of a tree, as a list and as marks on its rows. rank_hazards.py declares their structure.

const HAZARDS_AT_FIRST = 5;

/** Gives each method and file its `hazards`, and each hazard the `row` that it opens. */
function linkHazards(hazards, methods, files) {
  const byPath = new Map(files?.rows.map((row) => [row.name, row]));
  for (const hazard of hazards) {
    const rows = [methods?.rows[hazard.method], byPath.get(hazard.file)].filter(Boolean);
    for (const row of rows) (row.hazards ??= []).push(hazard);
    hazard.row = rows[0];
  }
}

const hazardTag = ({ hazards }) => hazards && element("span", { className: "hazard-tag" }, countOf(hazards.length, "hazard"));

function hazardItem({ row, name, file, line, rule, message }) {
  const title = row ? opener(row) : element("b");
  title.replaceChildren(...breakable(name || file));
  const kind = element("span", { className: "hazard-tag" }, rule);
  return element("li", {}, title, " ", kind, element("p", {}, withCode(`${capitalised(message)}.`)), element("span", { className: "where" }, `${file}:${line}`));
}

function startHazards(hazards) {
  const list = growingList({
    key: "hazards",
    holder: byId("hazard-list"),
    button: byId("hazards-more"),
    atFirst: HAZARDS_AT_FIRST,
    draw: (from, to) => hazards.slice(from, to).map(hazardItem),
    onShown: (count) => (byId("hazards-rest").textContent = count < hazards.length ? `Showing the first ${count} of ${formatNumber(hazards.length)}.` : ""),
  });
  list.start(hazards.length);
  watch(["hazards"], list.update);
}
