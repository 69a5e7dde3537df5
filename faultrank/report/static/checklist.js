// Saves the plan as the Markdown that `faultrank plan -o` writes. The words come finished from checklist.py.

const RANK = "\x01"; // where an entry's rank goes

function adler32(text) {
  let [low, high] = [1, 0];
  for (const byte of new TextEncoder().encode(text)) high = (high + (low = (low + byte) % 65521)) % 65521;
  return (high * 65536 + low).toString(16).padStart(8, "0");
}

/** Returns the paragraph under the title. `texts` has its sentences, with gaps such as {size}. */
function checklistHeadline(texts, { facts, filters, values, isWhole }) {
  const amount = Number(parseNumber(values.budget).toPrecision(6));
  const days = `${amount} day${amount === 1 ? "" : "s"} at ${formatNumber(parseNumber(values.pace))} lines a day: `;
  const gaps = { ...facts, days: values.unit === "days" ? days : "" };
  const only = filters.map(({ words }) => `Only methods with ${words} are listed. `).join("");
  const form = isWhole && texts.whole ? texts.whole : texts.part;
  return only + form.replace(/\{(days|size|code|faults)\}/g, (_, name) => gaps[name]);
}

const sizeOfSteps = (steps) => `${countOf(steps.length, "method")}, ${countOf(total(steps, ({ row }) => row.lines), "line")}`;

function checklistSection(texts, { file, steps }) {
  const inLineOrder = steps.sort((a, b) => (a.row.line || 1) - (b.row.line || 1));
  const entries = inLineOrder.map(({ row, rank }) => texts.entries[row.at].replace(RANK, formatNumber(rank)));
  return `${texts.headings[file.rank - 1]}${sizeOfSteps(steps)}.\n\n${entries.join("")}`;
}

/** Returns the section of each file, under the heading of its part if the plan is split. */
function checklistSections(texts, planned) {
  const sections = (steps) => groupByFile(steps).map((group) => checklistSection(texts, group)).join("");
  const riskOf = (steps) => total(steps, ({ row }) => row.risk);
  if (!planned[0].part) return sections(planned);
  const parts = [...new Set(planned.map(({ part }) => part))].map((part) => {
    const steps = planned.filter((step) => step.part === part);
    const gaps = { part, size: sizeOfSteps(steps), risk: percent(riskOf(steps) / (riskOf(planned) || 1)) };
    return texts.part_heading.replace(/\{(\w+)\}/g, (_, name) => gaps[name]) + sections(steps);
  });
  return parts.join("");
}

async function saveChecklist(plan) {
  const texts = await unpackData(byId("checklist"));
  const unexplained = plan.planned.every(({ row }) => row.reasons) ? "" : texts.unexplained;
  const text = `${texts.opening}${checklistHeadline(texts, plan)}${unexplained}\n${checklistSections(texts, plan.planned)}${texts.closing}`;
  const file = new Blob([text, `<!--checksum:${adler32(text)}-->\n`], { type: "text/markdown" });
  element("a", { href: URL.createObjectURL(file), download: "plan.md" }).click();
}
