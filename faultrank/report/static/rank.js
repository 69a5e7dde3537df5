// The main script of the `rank` report. `data` is built in rank.py.

/** Loads a file's details. They are stored in compressed chunks (parcels), because most files are never opened. */
async function detailsOf({ level, rank }) {
  const { children, dataset } = byId("parcels");
  const parcel = level.kind === "file" && children[Math.floor((rank - 1) / dataset.size)];
  return parcel ? (await unpackData(parcel))[(rank - 1) % dataset.size] : null;
}

/** Returns the mean colour band of some rows, weighted by their lines. It colours a closed folder. */
function meanBand(rows) {
  const weight = (row) => Math.max(row.lines, 1);
  return Math.round(total(rows, (row) => bandOf(row) * weight(row)) / total(rows, weight));
}

const data = await unpackData(byId("data"));
const levels = linkLevels(data.levels, data.methods);
const levelOf = (kind) => levels.find((level) => level.kind === kind);
const whole = levelOf("file") ?? levelOf(data.main);
const changedAmong = (rows) => (data.since ? rows.filter((row) => row.listed).length : 0);

startMap(whole, data.subject, {
  legend: [...BANDS.map(({ name }, band) => [`band-${band}`, name]), ...(data.since ? [["band-4 changed", `changed since ${data.since}`]] : [])],
  folderOf: (row) => row.above?.name ?? row.name.split("/").slice(0, -1).join("/"),
  classOf: (rows) => `band-${meanBand(rows)}${changedAmong(rows) ? " changed" : ""}`,
  describeRow: (row) => `${changedAmong([row]) ? "changed; " : ""}rank ${formatNumber(row.rank)}; ${row.reasons}`,
  describeFolder(rows) {
    const riskiest = rows.reduce((a, b) => (a.rank < b.rank ? a : b));
    return `${data.since ? `${formatNumber(changedAmong(rows))} changed; ` : ""}the riskiest is ${riskiest.short}, rank ${formatNumber(riskiest.rank)}`;
  },
});
linkHazards(data.hazards, levelOf("method"), levelOf("file"));
if (data.hazards.length) startHazards(data.hazards);
if (data.plan) startPlan(data.plan, levelOf(data.plan.kind), whole);
startTable(levels, levelOf(data.asked));
startDrawer(levels, async (row) => {
  const file = row instanceof Method ? row.above : row;
  file.details ??= await detailsOf(file);
  return about(row);
});
startAddress();
