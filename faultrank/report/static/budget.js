// What to read in a given time: rows from the top, until the next one would not fit.

const DAYS_AT_FIRST = 2;
const MOST_PLANNED_SHOWN = 200;

function within(rows, lines) {
  let spent = 0;
  const end = rows.findIndex((row) => (spent += row.lines) > lines);
  return end < 0 ? rows : rows.slice(0, Math.max(end, 1));
}

function startBudget(level) {
  const form = byId("budget-form");
  const { share, days, pace, order } = form.elements;
  const rows = level.rows.filter((row) => row.lines);
  const orders = {
    risk: [...rows].sort((a, b) => b.risk - a.risk),
    density: [...rows].sort((a, b) => b.risk / b.lines - a.risk / a.lines),
  };
  const [allLines, allRisk] = [total(rows, (row) => row.lines), total(level.rows, (row) => row.risk)];
  const held = (some) => percent(total(some, (row) => row.risk) / (allRisk || 1));
  let budget = Math.min(DAYS_AT_FIRST * pace.value, allLines / 2);
  let planned = [];

  function draw(edited) {
    if (edited !== share) share.value = (100 * budget) / allLines;
    if (edited !== days && edited !== pace) days.value = pace.value > 0 ? +(budget / pace.value).toPrecision(3) : "";
    planned = within(orders[order.value], Math.round(budget));
    const lines = total(planned, (row) => row.lines);
    const subject = planned.length === 1 ? `This ${level.kind} is` : `These ${counted(planned.length, level)} are`;
    const other = [...order.options].find((option) => !option.selected);
    const instead = within(orders[other.value], Math.round(budget));
    const excess = lines > Math.round(budget) ? " That is already more than the budget." : "";
    byId("budget-answer").textContent = `${subject} ${percent(lines / allLines)} of the code.`;
    byId("budget-yield").textContent = `${grouped(lines)} lines, with ${held(planned)} of the risk as the model sees it.${excess}`;
    byId("budget-other").textContent = `Taking ${other.text} instead: ${counted(instead.length, level)}, with ${held(instead)}.`;

    const item = (row) => element("li", {}, opener(row), element("span", { className: "where" }, `${grouped(row.lines)} lines`));
    const unseen = planned.length - MOST_PLANNED_SHOWN;
    byId("budget-list").replaceChildren(...planned.slice(0, MOST_PLANNED_SHOWN).map(item));
    byId("budget-save").textContent = unseen > 0 ? `Save the list, with ${grouped(unseen)} more` : "Save the list";
  }

  form.oninput = ({ target }) => {
    if (target === share) budget = (share.value / 100) * allLines;
    else if (target !== order) budget = days.value * pace.value;
    draw(target);
  };
  form.onsubmit = (event) => event.preventDefault();
  byId("budget-save").onclick = () => {
    const text = planned.map((row) => `${row.name}\n`).join("");
    element("a", { href: URL.createObjectURL(new Blob([text])), download: "review.txt" }).click();
  };
  draw();
}
