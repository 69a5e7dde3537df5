// Starts each part of the page of a ranking. `data` is put together in rank.py.

/** Most of the data is about files that nobody will open, so it waits in parcels. */
async function detailsOf({ level, rank }) {
  const { children, dataset } = byId("parcels");
  const parcel = level.kind === "file" && children[Math.floor((rank - 1) / dataset.size)];
  return parcel ? (await unpacked(parcel))[(rank - 1) % dataset.size] : null;
}

/** A closed folder has the colour that its lines have on average. */
function meanBand(rows) {
  const weight = (row) => Math.max(row.lines, 1);
  return Math.round(total(rows, (row) => bandOf(row) * weight(row)) / total(rows, weight));
}

const data = await unpacked(byId("data"));
const levels = linked(data.levels, data.methods);
const levelOf = (kind) => levels.find((level) => level.kind === kind);
const whole = levelOf("file") ?? levelOf(data.main);
const changedAmong = (rows) => (data.since ? rows.filter((row) => row.listed).length : 0);

startMap(whole, data.subject, {
  legend: [...BANDS.map(({ name }, band) => [`band-${band}`, name]), ...(data.since ? [["band-4 changed", `changed since ${data.since}`]] : [])],
  folderOf: (row) => row.above?.name ?? row.name.split("/").slice(0, -1).join("/"),
  classOf: (rows) => `band-${meanBand(rows)}${changedAmong(rows) ? " changed" : ""}`,
  ofRow: (row) => `${changedAmong([row]) ? "changed; " : ""}rank ${grouped(row.rank)}; ${row.reasons}`,
  ofFolder(rows) {
    const riskiest = rows.reduce((a, b) => (a.rank < b.rank ? a : b));
    return `${data.since ? `${grouped(changedAmong(rows))} changed; ` : ""}the riskiest is ${riskiest.short}, rank ${grouped(riskiest.rank)}`;
  },
});
if (data.plan) startPlan(data.plan, levelOf(data.plan.kind), whole);
startTable(levels, levelOf(data.asked));
startDrawer(levels, async (row, showsAll) => {
  row.details ??= await detailsOf(row);
  return about(row, showsAll);
});
startAddress();
