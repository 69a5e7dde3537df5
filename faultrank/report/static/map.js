// The treemap. Items that are too small to see share one tile, so a tree of any size takes about as long to draw.

const FOLDER_HEADING = 19;
const FOLDER_BORDER = 3;
const SMALLEST_OPEN_FOLDER = { width: 70, height: 52 };
const SMALLEST_LABELLED = { width: 38, height: 18 };
const ROOMY_WIDTH = 260;
const LINE_HEIGHT = 15;
const SMALLEST_AREA = 110;

/** Builds the tree of folders. A node has `name`, `size` and `rows`, and either `row` (a leaf) or `children`. */
function folderTree(level, name, folderOf) {
  const top = { name, folders: new Map(), leaves: [] };
  for (const row of level.rows) {
    let folder = top;
    for (const part of folderOf(row).split("/").filter((each) => each && each !== ".")) {
      if (!folder.folders.has(part)) folder.folders.set(part, { name: part, folders: new Map(), leaves: [] });
      folder = folder.folders.get(part);
    }
    folder.leaves.push({ name: row.short, size: Math.max(row.lines, 1), rows: [row], row });
  }
  return { ...folderNode(top), name };
}

/** Converts a folder to a node. It is merged with an only subfolder, or every Java path would take six clicks. */
function folderNode({ name, folders, leaves }) {
  const inner = [...folders.values()].map(folderNode);
  if (inner.length === 1 && !leaves.length) return { ...inner[0], name: `${name}/${inner[0].name}` };
  return group(name, [...inner, ...leaves].sort((a, b) => b.size - a.size));
}

function group(name, children) {
  return { name, children, size: total(children, (each) => each.size), rows: children.flatMap((each) => each.rows) };
}

/** Returns a node's children, with those too small to see in `box` merged into one group. */
function visibleChildren(node, box) {
  const least = (SMALLEST_AREA * node.size) / (box.width * box.height);
  const cut = node.children.findIndex((child) => child.size < least);
  if (cut < 0 || cut === node.children.length - 1) return node.children;
  // Keep some children even if all are tiny, or zooming in would never reach them.
  const kept = cut || Math.min(Math.ceil((box.width * box.height) / SMALLEST_AREA / 2), node.children.length - 1);
  return [...node.children.slice(0, kept), groupOfSmallest(node, node.children.length - kept)].sort((a, b) => b.size - a.size);
}

const groupOfSmallest = (node, count) => group(`${formatNumber(count)} smaller`, node.children.slice(-count));

/** Returns the folders from the top down to the one that the URL's `zoom` names, as far as they exist. */
function trailTo(top, zoom) {
  const trail = [top];
  for (const name of zoom?.split("//") ?? []) {
    const count = Number(name.match(/^([\d,]+) smaller$/)?.[1].replaceAll(",", ""));
    const next = trail.at(-1).children.find((child) => child.children && child.name === name) ?? (count && groupOfSmallest(trail.at(-1), count));
    if (!next) break;
    trail.push(next);
  }
  return trail;
}

/** Yields each tile in reading order, with the trail of folders that leads to it. */
function* layOutTiles(trail, box) {
  const children = visibleChildren(trail.at(-1), box);
  for (const [at, own] of squarify(children.map((child) => child.size), box).entries()) {
    const node = children[at];
    const isOpen = Boolean(node.children) && isAtLeast(own, SMALLEST_OPEN_FOLDER);
    yield { node, box: own, isOpen, trail: [...trail, node] };
    if (isOpen) yield* layOutTiles([...trail, node], folderInterior(own));
  }
}

const isAtLeast = (box, least) => box.width >= least.width && box.height >= least.height;

function folderInterior({ x, y, width, height }) {
  return {
    x: x + FOLDER_BORDER,
    y: y + FOLDER_HEADING,
    width: width - 2 * FOLDER_BORDER,
    height: height - FOLDER_HEADING - FOLDER_BORDER,
  };
}

function describeNode({ name, row, rows }, looks) {
  const lines = total(rows, (each) => each.lines);
  const size = [!row && counted(rows.length, rows[0].level), lines && countOf(lines, "line")].filter(Boolean).join(", ");
  return `${name}${size && ` (${size})`}: ${row ? looks.describeRow(row) : looks.describeFolder(rows)}`;
}

/** Returns a tile's label, without the suffix or prefix that it shares with its neighbours. */
function label({ name, row }, parent, box) {
  if (row) return breakable(name.replace(/\.java$/, ""));
  const own = box.width < ROOMY_WIDTH && name.startsWith(`${parent.name}-`) ? `…\u2060${name.slice(parent.name.length + 1)}` : name;
  return own.replace(/\/.+\//, "/…/");
}

const ARROWS = { ArrowLeft: ["x", -1], ArrowRight: ["x", 1], ArrowUp: ["y", -1], ArrowDown: ["y", 1] };

/** Returns the index of the nearest box in an arrow key's direction, preferring those straight ahead, or -1. */
function neighbour(boxes, from, [axis, sign]) {
  const extent = (box, along) => (along === "x" ? [box.x, box.x + box.width] : [box.y, box.y + box.height]);
  const across = axis === "x" ? "y" : "x";
  const [[start, end], [left, right]] = [extent(from, axis), extent(from, across)];
  const distances = boxes.map((box) => {
    const [[near, far], [low, high]] = [extent(box, axis), extent(box, across)];
    const ahead = sign > 0 ? near - end : start - far;
    const aside = Math.max(low - right, left - high);
    return ahead < -1 || box === from ? Infinity : ahead + (aside > -1 ? 1e4 + 2 * aside : Math.abs(low - left) / 1e3);
  });
  const least = Math.min(...distances);
  return least < Infinity ? distances.indexOf(least) : -1;
}

/**
 * Sets up the treemap. `looks` has the `legend` and four functions: `folderOf(row)` gives a path, `classOf(rows)` a CSS
 * class for the colour, and `describeRow(row)` and `describeFolder(rows)` a description.
 */
function startMap(level, subject, looks) {
  const area = byId("tiles");
  const top = folderTree(level, subject, looks.folderOf);
  let trail, tiles;

  function zoom(to) {
    navigate({ zoom: to.slice(1).map((node) => node.name).join("//") || null, at: "map" });
    area.firstChild.focus({ preventScroll: true });
  }

  function tile({ node, box, isOpen, trail: own }, whole) {
    const words = describeNode(node, looks);
    const point = () => (byId("pointed").textContent = words);
    const button = element(
      "button",
      {
        type: "button",
        className: isOpen ? "tile folder" : `tile ${looks.classOf(node.rows)} ${node.row ? "leaf" : "closed"}`,
        tabIndex: -1,
        title: node.row?.name ?? node.name,
        ariaLabel: words,
        onclick: (event) => isFirstClick(event) && (node.row ? openRow(node.row) : zoom(own)),
        onfocus: point,
        onpointerenter: point,
      },
      isAtLeast(box, SMALLEST_LABELLED) && element("span", {}, label(node, own.at(-2), box)),
    );
    // Use percentages of the map, so that it also fits on paper.
    const [left, width, top, height] = [box.x / whole.width, box.width / whole.width, box.y / whole.height, box.height / whole.height].map((share) => `${100 * share}%`);
    Object.assign(button.style, { left, width, top, height });
    button.style.setProperty("--lines", Math.floor(box.height / LINE_HEIGHT));
    return button;
  }

  function draw() {
    const box = { x: 0, y: 0, width: area.clientWidth || 1, height: area.clientHeight || 1 };
    const hadFocus = area.contains(document.activeElement);
    tiles = [...layOutTiles(trail, box)];
    area.replaceChildren(...tiles.map((each) => tile(each, box)));
    area.firstChild.tabIndex = 0; // one stop for the Tab key, however many tiles
    if (hadFocus) area.firstChild.focus({ preventScroll: true });
    const crumb = (node, at) => element("button", { type: "button", onclick: () => zoom(trail.slice(0, at + 1)) }, node.name);
    byId("crumbs").replaceChildren(...trail.map(crumb));
    byId("pointed").textContent = describeNode(trail.at(-1), looks);
  }

  area.onkeydown = (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key in ARROWS) {
      // An open folder is covered by its files, so the arrow keys aim at its heading.
      const boxes = tiles.map(({ box, isOpen }) => (isOpen ? { ...box, height: FOLDER_HEADING } : box));
      area.children[neighbour(boxes, boxes[[...area.children].indexOf(event.target)], ARROWS[event.key])]?.focus();
    } else if (event.key === "Backspace") zoom(trail.slice(0, Math.max(trail.length - 1, 1)));
    else return;
    event.preventDefault();
  };
  byId("bands").append(...looks.legend.map(([className, name]) => element("li", {}, swatch(className), name)));
  watch(["zoom"], ({ zoom }) => {
    trail = trailTo(top, zoom);
    draw();
  });
  addEventListener("resize", draw);
}
