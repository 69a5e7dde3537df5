// Building the page. Text only ever goes in as text nodes, so no name can become markup.

const byId = (id) => document.getElementById(id);
const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });
const grouped = (value) => numbers.format(value);
const total = (items, value) => items.reduce((sum, item) => sum + value(item), 0);
const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.0095 ? 1 : 0)}%`;
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const counted = (count, level) => `${grouped(count)} ${count === 1 ? level.kind : level.plural}`;
const scoreText = (row) => row.score.toFixed(row.level.decimals);

/** `properties` are the element's own, such as className or onclick. Children that are null or false are left out. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child != null && child !== false));
  return made;
}

/** A button that opens a row in the drawer. The template writes the same ones. */
function opener(row) {
  const button = element("button", { type: "button", className: "name", title: row.name }, row.short);
  Object.assign(button.dataset, { kind: row.level.kind, rank: row.rank });
  return button;
}

const BANDS = [
  { share: 0.02, name: "top 2%" },
  { share: 0.05, name: "top 5%" },
  { share: 0.1, name: "top 10%" },
  { share: 0.25, name: "top 25%" },
  { share: 1, name: "the rest" },
];

const bandOf = (row) => BANDS.findIndex(({ share }) => row.rank <= Math.ceil(share * row.level.rows.length));
const swatch = (band) => element("span", { className: `swatch band-${band}` });

/** A column has a `heading` and a `cell(item)`, and may have `isNumber`. */
function tableRow(columns, item) {
  const cells = columns.map(({ cell, isNumber }) => element("td", { className: isNumber ? "number" : "" }, cell(item)));
  return element("tr", {}, cells);
}

const RANKED = { heading: "Rank", isNumber: true, cell: (row) => [grouped(row.rank), " ", swatch(bandOf(row))] };

function headingCell({ isNumber }, content) {
  return element("th", { scope: "col", className: isNumber ? "number" : "" }, content);
}
