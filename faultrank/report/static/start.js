// Unpacks the data, whose shapes are declared in rows.py, and starts each part of the page.

async function unpacked(holder) {
  const text = atob(holder.textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** Most of the data is about files that nobody will open, so it waits in parcels. */
async function detailsOf({ level, rank }) {
  const { children, dataset } = byId("parcels");
  const parcel = level.kind === "file" && children[Math.floor((rank - 1) / dataset.size)];
  return parcel ? (await unpacked(parcel))[(rank - 1) % dataset.size] : null;
}

/** Gives each row its `level`, the row `above` it, and its `members`. */
function link(levels) {
  for (const [at, level] of levels.entries()) {
    for (const row of level.rows) {
      row.level = level;
      row.above = levels[at + 1]?.rows[row.parent];
      if (row.above) (row.above.members ??= []).push(row);
    }
  }
}

const { levels, main, subject } = await unpacked(byId("data"));
const levelOf = (kind) => levels.find((level) => level.kind === kind);
link(levels);

const openRow = startDrawer(detailsOf);
document.addEventListener("click", ({ target: { dataset } }) => {
  if (dataset.rank) openRow(levelOf(dataset.kind).rows[dataset.rank - 1]);
});
startMap(levelOf("file") ?? levelOf(main), subject, openRow);
startTable(levels, levelOf(main));
if (byId("budget")) startBudget(levelOf(main));
