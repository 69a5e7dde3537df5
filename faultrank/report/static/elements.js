// Building the page. Text only ever goes in as text nodes, so no name can become markup.

const byId = (id) => document.getElementById(id);
const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });
const grouped = (value) => numbers.format(value);
const total = (items, value) => items.reduce((sum, item) => sum + value(item), 0);
const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.095 ? 1 : 0)}%`;
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const counted = (count, level) => `${grouped(count)} ${count === 1 ? level.kind : level.plural}`;
const dotted = (facts) => facts.filter(Boolean).flatMap((fact, at) => (at ? [" · ", fact] : [fact]));
const several = (count, noun) => counted(count, { kind: noun, plural: `${noun}s` });

/** `properties` are the element's own, such as className or onclick. Children that are null or false are left out. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child != null && child !== false));
  return made;
}

/** A long name, able to break between its words. */
const breakable = (name) => name.split(/(?<=[a-z])(?=[A-Z.])|(?<=_)/).flatMap((word) => [word, element("wbr")]);

/** A button that opens a row in the drawer. The template writes the same ones. */
function opener(row) {
  const button = element("button", { type: "button", className: "name", title: row.name }, breakable(row.short));
  Object.assign(button.dataset, { kind: row.level.kind, rank: row.rank });
  return button;
}

const swatch = (className) => element("span", { className: `swatch ${className}` });

/** A column has a `heading` and a `cell(item)`, and may have `isNumber`. */
function tableRow(columns, item) {
  const cells = columns.map(({ cell, isNumber }) => element("td", { className: isNumber ? "number" : "" }, cell(item)));
  return element("tr", {}, cells);
}

function headingCell({ isNumber }, content) {
  return element("th", { scope: "col", className: isNumber ? "number" : "" }, content);
}

function smallTable(columns, items) {
  const head = element("tr", {}, columns.map((column) => headingCell(column, column.heading)));
  const body = items.map((item) => Object.assign(tableRow(columns, item), { className: item.className ?? "" }));
  return element("div", { className: "wide" }, element("table", {}, element("thead", {}, head), element("tbody", {}, body)));
}

function part(title, ...content) {
  return element("section", {}, element("h3", {}, title), ...content);
}

/** Paper has no "Show more", so a list is drawn out to `most` for it, and then put back. */
function whilePrinting(countShown, show, most) {
  addEventListener("beforeprint", () => {
    const shown = countShown();
    show(Math.max(shown, most));
    addEventListener("afterprint", () => show(shown), { once: true });
  });
}

/** The data that page.py has packed into an element. */
async function unpacked(holder) {
  const text = atob(holder.textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}
