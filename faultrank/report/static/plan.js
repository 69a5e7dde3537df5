// The reading plan for a budget that the user can change. It must choose the same methods as planning/budget.py.

const STEPS_AT_FIRST = 8;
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

/** Returns the wanted rows that fit in `left` lines, taken in order. A row that does not fit is skipped. */
function fillBudget({ order, sizes }, left, isWanted) {
  return order.filter((position, at) => isWanted(position) && sizes[at] <= left && ((left -= sizes[at]), true));
}

/** Groups steps by file, and keeps their order. So the file of the first step comes first. */
function groupByFile(steps) {
  const groups = new Map();
  for (const step of steps) {
    const file = step.row instanceof Method ? step.row.above : step.row;
    (groups.get(file) ?? groups.set(file, []).get(file)).push(step);
  }
  return [...groups].map(([file, own]) => ({ file, steps: own }));
}

/** Returns the filters that the form's values turn on. Each has a test of a row, and words for what passes it. */
function chosenFilters({ hazard, covered }) {
  const hasHazard = (row) => row.hazards?.some(({ rule }) => hazard === "any" || rule === hazard);
  return [
    hazard && { passes: hasHazard, words: hazard === "any" ? "a hazard" : `the hazard ${hazard}` },
    covered && { passes: (row) => row.coverage === 0, words: "no line covered by tests" },
  ].filter(Boolean);
}

function stepItem({ row, rank, part }) {
  const facts = [`number ${formatNumber(rank)} in the plan`, part && `part ${part}`, row.line && `starts at line ${row.line}`, row.lines && `${countOf(row.lines, "line")} of code`, testedNote(row)];
  const said = (label, words) => Boolean(words) && element("p", {}, element("i", {}, label), " ", element("span", {}, withCode(words)));
  const place = element("span", { className: "where" }, joinWithDots(facts));
  return element("li", {}, opener(row), hazardTag(row), " ", place, said("Why", row.reasons), said("Check", row.check));
}

function groupItem({ file, steps }) {
  const heading = file !== steps[0].row && element("h3", {}, opener(file), " ", element("span", { className: "where" }, file.where));
  return element("li", {}, heading, element("ol", {}, steps.map(stepItem)));
}

/** Sets up the plan. `plan` has the `order` and `sizes` of the rows of `level`. A percentage is of the lines in `whole`. */
function startPlan(plan, level, whole) {
  const [form, holder, save] = ["plan-form", "plan-list", "plan-save"].map(byId);
  const defaults = Object.fromEntries(new FormData(form));
  const allLines = total(whole.rows, (row) => (row.listed ? row.lines : 0));
  const allRisk = total(plan.order, (at) => level.rows[at].risk) + plan.risk_read || 1;
  const sizeAt = new Map(plan.split ? plan.order.map((position, at) => [position, plan.sizes[at]]) : []);
  let values, filters, planned, facts;

  /** Returns the figures of the plan's headline, in words. */
  function measure(rows) {
    const spent = total(rows, (row) => row.lines);
    const files = level.kind === "method" ? ` in ${countOf(new Set(rows.map((row) => row.above)).size, "file")}` : "";
    const size = `${counted(rows.length, level)}${files}, ${countOf(spent, "line")}`;
    return { size, code: percent(spent / allLines), faults: percent(total(rows, (row) => row.risk) / allRisk) };
  }

  function headline(lines, passing) {
    const only = filters.length ? ` with ${filters.map(({ words }) => words).join(" and ")}` : "";
    if (!passing) return [`There is no ${level.kind}${only} to read${data.since ? " in the changed files" : ""}.`, ""];
    if (!planned.length) return [`No ${level.kind}${only} fits in ${countOf(lines, "line")}.`, "Give a larger budget."];
    const all = only ? `every ${level.kind}${only}` : data.since ? "the changed files" : plan.scope[0];
    if (planned.length === passing) return [`${facts.size}.`, `The budget covers ${all}.`];
    const [code, where] = data.since ? ["changed files’ code", " in them"] : ["code", plan.scope[1]];
    const rest = only && ` A larger budget would add up to ${formatNumber(passing - planned.length)} more${only}.`;
    return [`${facts.size}.`, `That is ${facts.code} of the ${code}, with ${facts.faults} of the ${data.faults} that the model expects${where}.${rest}`];
  }

  const draw = (from, to) => groupByFile(planned.slice(from, to)).map(groupItem);
  function onShown(count) {
    byId("plan-rest").textContent = count < planned.length ? `Showing the first ${formatNumber(count)} of ${counted(planned.length, level)}.` : "";
  }
  const list = growingList({ key: "steps", holder, button: byId("plan-more"), atFirst: STEPS_AT_FIRST, draw, onShown });

  watch(Object.keys(defaults), (given) => {
    values = Object.fromEntries(Object.entries(given).map(([key, value]) => [key, value ?? defaults[key]]));
    const { lines, field, problem } = budgetInLines(values, allLines);
    for (const [key, value] of Object.entries(values)) {
      const control = form.elements[key];
      if (control.value !== value) control.value = value;
      if (control.selectedIndex < 0) control.value = defaults[key]; // a link named a choice that this page lacks
      control.ariaInvalid = key === field ? "true" : null;
    }
    form.elements.pace.parentNode.hidden = values.unit !== "days";
    filters = chosenFilters(Object.fromEntries(new FormData(form)));
    const isWanted = (at) => filters.every(({ passes }) => passes(level.rows[at]));
    const rows = problem ? [] : fillBudget(plan, lines, isWanted).map((at) => level.rows[at]);
    planned = rows.map((row, at) => ({ row, rank: at + 1 }));
    if (plan.split) splitIntoParts(groupByFile(planned), ({ row }) => sizeAt.get(row.at), plan.split);
    facts = measure(rows);
    byId("plan-problem").textContent = problem ?? "";
    [byId("plan-answer").textContent, byId("plan-yield").textContent] = problem ? ["", ""] : headline(lines, plan.order.filter(isWanted).length);
    byId("plan-unexplained").hidden = rows.every((row) => row.reasons);
    if (save) save.hidden = !planned.length;
    list.start(planned.length);
  });
  watch(["steps"], list.update);

  form.oninput = ({ target }) => navigate({ [target.name]: target.value, steps: null, at: "plan" }, { edit: "budget" });
  form.onsubmit = (event) => event.preventDefault();
  save?.addEventListener("click", () => saveChecklist({ planned, facts, filters, values, isWhole: planned.length === plan.order.length }));
  // Paper has no "Show more" button.
  addEventListener("beforeprint", () => {
    holder.replaceChildren(...draw(0, MOST_STEPS_PRINTED));
    onShown(MOST_STEPS_PRINTED);
  });
  addEventListener("afterprint", () => list.start(planned.length));
}
