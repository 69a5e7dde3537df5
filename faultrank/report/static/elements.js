// Helpers that format text and build elements. Text is only inserted as text nodes, so no name can become markup.

const byId = (id) => document.getElementById(id);
const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });
const formatNumber = (value) => numbers.format(value);
const total = (items, value) => items.reduce((sum, item) => sum + value(item), 0);
const percentForms = [0, 1].map((digits) => new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits, roundingMode: "halfEven" }));
const percent = (share) => `${percentForms[Number(share < 0.095)].format((100 * share).toFixed(40))}%`; // rounds as Python does
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const counted = (count, level) => `${formatNumber(count)} ${count === 1 ? level.kind : level.plural}`;
const joinWithDots = (facts) => facts.filter(Boolean).flatMap((fact, at) => (at ? [" · ", fact] : [fact]));
const countOf = (count, noun) => counted(count, { kind: noun, plural: `${noun}s` });

/** Creates an element with DOM `properties` such as className or onclick. Null and false children are left out. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child != null && child !== false));
  return made;
}

/** Splits a long name into nodes, so that a line can break between its words. */
const breakable = (name) => name.split(/(?<=[a-z])(?=[A-Z.])|(?<=_)/).flatMap((word) => [word, element("wbr")]);

/** Returns a button that opens a row in the drawer. The macro `opener` in parts.html writes the same button. */
function opener(row) {
  const button = element("button", { type: "button", className: "name", title: row.name }, breakable(row.short));
  Object.assign(button.dataset, { kind: row.level.kind, rank: row.rank });
  return button;
}

/** Returns a message's nodes, with the text between backticks as code. */
const withCode = (text) => text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? element("code", {}, part) : part));

const swatch = (className) => element("span", { className: `swatch ${className}` });

/**
 * Returns the table row of an item. Each column has a `heading` and a `cell(item)`, and may have `isNumber`.
 * A phone has no room for columns, so there a cell may show its column's `label`, which is the heading by default.
 */
function tableRow(columns, item) {
  const cells = columns.map(({ cell, isNumber, heading, label = heading }) => {
    const made = element("td", { className: isNumber ? "number" : "" }, cell(item));
    made.dataset.label = label;
    return made;
  });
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

function titledSection(title, ...content) {
  return element("section", {}, element("h3", {}, title), ...content);
}

/** Expands a list to `most` items while the page is printed, because paper has no "Show more" button. */
function expandForPrinting(countShown, show, most) {
  addEventListener("beforeprint", () => {
    const shown = countShown();
    show(Math.max(shown, most));
    addEventListener("afterprint", () => show(shown), { once: true });
  });
}

/** Decodes the gzipped, base64-encoded JSON that page.py has put into an element. */
async function unpackData(holder) {
  const text = atob(holder.textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}
