// The reading plan for a budget that the user can change. It must choose the same methods as planning/budget.py.

const STEPS_AT_FIRST = 8;
const MORE_STEPS = 100;
const MOST_STEPS_PRINTED = 3000;
const A_NUMBER = /^(\d{1,3}(,\d{3})+|\d*\.?\d+)$/;

const parseNumber = (text) => (A_NUMBER.test(text.trim()) ? Number(text.replaceAll(",", "")) : 0);

/** Returns the `lines` that a budget allows, or else the invalid `field` and a message that says its `problem`. */
function budgetInLines({ budget, unit, pace }, whole) {
  const amount = parseNumber(budget);
  const wrong = (field, problem) => ({ field, problem });
  if (unit === "percent") {
    if (!amount || amount > 100) return wrong("budget", "Give a share of the code above 0 and up to 100, such as 20.");
    return { lines: amount === 100 ? Infinity : Math.floor(amount * (whole / 100)) };
  }
  if (unit === "lines") return amount && Number.isInteger(amount) ? { lines: amount } : wrong("budget", "Give a whole number of lines above 0, such as 6000.");
  if (!amount) return wrong("budget", "Give a number of days above 0, such as 2 or 0.5.");
  return parseNumber(pace) ? { lines: Math.floor(amount * parseNumber(pace)) } : wrong("pace", "Give the lines read in a day as a number above 0, such as 2000.");
}

/** Returns the rows that fit in `left` lines, taken in order. A row that does not fit is skipped. */
function fillBudget({ order, sizes }, left) {
  return order.filter((_, at) => sizes[at] <= left && ((left -= sizes[at]), true));
}

/** Groups the planned methods by file, in line order. Files come in the order of their highest-ranked method. */
function groupByFile(planned) {
  const groups = new Map();
  for (const [at, row] of planned.entries()) {
    const file = row instanceof Method ? row.above : row;
    (groups.get(file) ?? groups.set(file, []).get(file)).push({ row, rank: at + 1 });
  }
  return [...groups].map(([file, steps]) => ({ file, steps: steps.sort((a, b) => a.row.line - b.row.line) }));
}

function stepItem({ row, rank }) {
  const facts = [`no. ${formatNumber(rank)} in the plan`, row.line && `at line ${row.line}`, row.lines && countOf(row.lines, "line"), testedNote(row)];
  const said = (label, words) => Boolean(words) && element("p", {}, element("i", {}, label), " ", words);
  const place = element("span", { className: "where" }, joinWithDots(facts));
  return element("li", {}, opener(row), " ", place, said("Why", row.reasons), said("Check", row.check));
}

function groupItem({ file, steps }) {
  const heading = file !== steps[0].row && element("h3", {}, opener(file), " ", element("span", { className: "where" }, file.where));
  return element("li", {}, heading, element("ol", {}, steps.map(stepItem)));
}

function asText(groups) {
  const said = (label, words) => (words ? `    ${label} ${words}\n` : "");
  return groups.flatMap(({ steps }) => steps.map(({ row }) => `${row.name}\n${said("why:  ", row.reasons)}${said("check:", row.check)}`)).join("");
}

/** Sets up the plan. `plan` has the `order` and `sizes` of the rows of `level`. A percentage is of the lines in `whole`. */
function startPlan(plan, level, whole) {
  const [form, list] = ["plan-form", "plan-list"].map(byId);
  const defaults = Object.fromEntries(new FormData(form));
  const allLines = total(whole.rows, (row) => (row.listed ? row.lines : 0));
  const allRisk = total(plan.order, (at) => level.rows[at].risk) + plan.risk_read || 1;
  let planned, shown;

  function headline(lines) {
    const spent = total(planned, (row) => row.lines);
    const code = data.since ? "the changed files" : plan.scope[0];
    if (!plan.order.length) return [`There is no ${level.kind} to read${data.since ? " in the changed files" : ""}.`, ""];
    if (!planned.length) return [`No ${level.kind} fits in ${countOf(lines, "line")}.`, "Give a larger budget."];
    const files = planned[0] instanceof Method ? ` in ${countOf(new Set(planned.map((row) => row.above)).size, "file")}` : "";
    const what = `${counted(planned.length, level)}${files}, ${countOf(spent, "line")}.`;
    if (planned.length === plan.order.length) return [what, `The budget covers ${code}, with the most risk per line first.`];
    const share = percent(total(planned, (row) => row.risk) / allRisk);
    const where = data.since ? ["changed files’ code", " in them"] : ["code", plan.scope[1]];
    return [what, `That is ${percent(spent / allLines)} of the ${where[0]}, with ${share} of the ${data.faults} that the model expects${where[1]}.`];
  }

  function show(count) {
    shown = Math.min(count, planned.length);
    list.replaceChildren(...groupByFile(planned.slice(0, shown)).map(groupItem));
    byId("plan-more").hidden = shown === planned.length;
    byId("plan-rest").textContent = shown < planned.length ? `Showing the first ${formatNumber(shown)} of ${counted(planned.length, level)}.` : "";
  }

  watch(Object.keys(defaults), (given) => {
    const values = Object.fromEntries(Object.entries(given).map(([key, value]) => [key, value ?? defaults[key]]));
    const { lines, field, problem } = budgetInLines(values, allLines);
    for (const [key, value] of Object.entries(values)) {
      if (form.elements[key].value !== value) form.elements[key].value = value;
      form.elements[key].ariaInvalid = key === field ? "true" : null;
    }
    form.elements.pace.parentNode.hidden = values.unit !== "days";
    planned = problem ? [] : fillBudget(plan, lines).map((at) => level.rows[at]);
    byId("plan-problem").textContent = problem ?? "";
    [byId("plan-answer").textContent, byId("plan-yield").textContent] = problem ? ["", ""] : headline(lines);
    byId("plan-unexplained").hidden = planned.every((row) => row.reasons);
    byId("plan-save").hidden = !planned.length;
    show(STEPS_AT_FIRST);
  });

  form.oninput = ({ target }) => navigate({ [target.name]: target.value, at: "plan" }, { edit: "budget" });
  form.onsubmit = (event) => event.preventDefault();
  byId("plan-more").onclick = () => show(shown + MORE_STEPS);
  byId("plan-save").onclick = () => element("a", { href: URL.createObjectURL(new Blob([asText(groupByFile(planned))])), download: "plan.txt" }).click();
  expandForPrinting(() => shown, show, MOST_STEPS_PRINTED);
}
