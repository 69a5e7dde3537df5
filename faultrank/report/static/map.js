// The treemap. What is too small to see shares one tile, so a tree of any size costs about the same to draw.

const FOLDER_HEADING = 19;
const FOLDER_BORDER = 3;
const SMALLEST_OPEN_FOLDER = { width: 70, height: 52 };
const SMALLEST_LABELLED = { width: 38, height: 18 };
const ROOMY_WIDTH = 260;
const LINE_HEIGHT = 15;
const SMALLEST_AREA = 110;

/** Folders by the parts of each row's module. A node has `name`, `size` and `rows`, and `row` or `children`. */
function folderTree(level, name) {
  const top = { name, folders: new Map(), leaves: [] };
  for (const row of level.rows) {
    const parts = row.above ? row.above.name.split("/") : row.name.split("/").slice(0, -1);
    let folder = top;
    for (const part of parts.filter((each) => each && each !== ".")) {
      if (!folder.folders.has(part)) folder.folders.set(part, { name: part, folders: new Map(), leaves: [] });
      folder = folder.folders.get(part);
    }
    folder.leaves.push({ name: row.short, size: Math.max(row.lines, 1), rows: [row], row });
  }
  return { ...finished(top), name };
}

/** A folder that holds nothing but one other is joined to it, or every Java path would take six clicks. */
function finished({ name, folders, leaves }) {
  const inner = [...folders.values()].map(finished);
  if (inner.length === 1 && !leaves.length) return { ...inner[0], name: `${name}/${inner[0].name}` };
  return group(name, [...inner, ...leaves].sort((a, b) => b.size - a.size));
}

function group(name, children) {
  return { name, children, size: total(children, (each) => each.size), rows: children.flatMap((each) => each.rows) };
}

function visibleChildren(node, box) {
  const least = (SMALLEST_AREA * node.size) / (box.width * box.height);
  const cut = node.children.findIndex((child) => child.size < least);
  if (cut < 0 || cut === node.children.length - 1) return node.children;
  // Even where all are tiny, zooming in must come to an end.
  const kept = cut || Math.min(Math.ceil((box.width * box.height) / SMALLEST_AREA / 2), node.children.length - 1);
  const rest = node.children.slice(kept);
  return [...node.children.slice(0, kept), group(`${grouped(rest.length)} smaller`, rest)].sort((a, b) => b.size - a.size);
}

/** Yields each tile in reading order, with the trail of folders that leads to it. */
function* laidOut(trail, box) {
  const children = visibleChildren(trail.at(-1), box);
  for (const [at, own] of squarify(children.map((child) => child.size), box).entries()) {
    const node = children[at];
    const isOpen = Boolean(node.children) && holds(own, SMALLEST_OPEN_FOLDER);
    yield { node, box: own, isOpen, trail: [...trail, node] };
    if (isOpen) yield* laidOut([...trail, node], inside(own));
  }
}

const holds = (box, least) => box.width >= least.width && box.height >= least.height;

function inside({ x, y, width, height }) {
  return {
    x: x + FOLDER_BORDER,
    y: y + FOLDER_HEADING,
    width: width - 2 * FOLDER_BORDER,
    height: height - FOLDER_HEADING - FOLDER_BORDER,
  };
}

function describeNode({ name, row, rows }) {
  const lines = total(rows, (each) => each.lines);
  const size = lines ? `, ${grouped(lines)} lines` : "";
  if (row) return `${row.short}: rank ${grouped(row.rank)}${size}; ${row.reasons}`;
  const riskiest = rows.reduce((a, b) => (a.rank < b.rank ? a : b));
  return `${name}: ${counted(rows.length, riskiest.level)}${size}; the riskiest is ${riskiest.short}, rank ${grouped(riskiest.rank)}`;
}

/** Without what tells no tile from its neighbours, and able to break between the words of a name. */
function label({ name, row }, parent, box) {
  if (row) return name.replace(/\.java$/, "").split(/(?<=[a-z])(?=[A-Z.])|(?<=_)/).flatMap((word) => [word, element("wbr")]);
  const own = box.width < ROOMY_WIDTH && name.startsWith(`${parent.name}-`) ? `…\u2060${name.slice(parent.name.length + 1)}` : name;
  return own.replace(/\/.+\//, "/…/");
}

/** A closed folder has the colour that its lines have on average. */
function meanBand(rows) {
  const weight = (row) => Math.max(row.lines, 1);
  return Math.round(total(rows, (row) => bandOf(row) * weight(row)) / total(rows, weight));
}

function startMap(level, subject, openRow) {
  const area = byId("tiles");
  let trail = [folderTree(level, subject)];

  function zoom(to) {
    trail = to;
    draw();
    area.firstChild.focus({ preventScroll: true });
  }

  function tile({ node, box, isOpen, trail: own }) {
    const point = () => (byId("pointed").textContent = describeNode(node));
    const button = element(
      "button",
      {
        type: "button",
        className: isOpen ? "tile folder" : `tile band-${meanBand(node.rows)} ${node.row ? "leaf" : "closed"}`,
        tabIndex: -1,
        title: node.row?.name ?? node.name,
        ariaLabel: describeNode(node),
        onclick: () => (node.row ? openRow(node.row) : zoom(own)),
        onfocus: point,
        onpointerenter: point,
      },
      holds(box, SMALLEST_LABELLED) && element("span", {}, label(node, own.at(-2), box)),
    );
    button.style.cssText = `left:${box.x}px; top:${box.y}px; width:${box.width}px; height:${box.height}px; --lines:${Math.floor(box.height / LINE_HEIGHT)}`;
    return button;
  }

  function draw() {
    const box = { x: 0, y: 0, width: area.clientWidth || 1, height: area.clientHeight || 1 };
    area.replaceChildren(...Array.from(laidOut(trail, box), tile));
    area.firstChild.tabIndex = 0; // one stop for the Tab key, however many tiles
    const crumb = (node, at) => element("button", { type: "button", onclick: () => zoom(trail.slice(0, at + 1)) }, node.name);
    byId("crumbs").replaceChildren(...trail.map(crumb));
    byId("pointed").textContent = describeNode(trail.at(-1));
  }

  area.onkeydown = (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (["ArrowRight", "ArrowDown"].includes(event.key)) event.target.nextSibling?.focus();
    else if (["ArrowLeft", "ArrowUp"].includes(event.key)) event.target.previousSibling?.focus();
    else if (event.key === "Backspace") zoom(trail.slice(0, Math.max(trail.length - 1, 1)));
    else return;
    event.preventDefault();
  };
  byId("bands").append(...BANDS.map(({ name }, band) => element("li", {}, swatch(band), name)));
  draw();
  addEventListener("resize", draw);
}
