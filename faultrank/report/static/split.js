// Splits the plan among several people. It must give the same parts as planning/splitting.py, which explains the steps.

const RISK_UNITS = 1e7;
const MOST_ROUNDS = 10;
const SMALLEST_GAIN = 1e-12;

const placeOfLargest = (values) => values.reduce((best, value, at) => (value > values[best] ? at : best), 0);

/** Returns a part for each file, given its shares of the lines and of the risk. */
function balancedParts(fileShares, count) {
  const empty = () => Array.from({ length: count }, () => [0, 0]);
  const [loads, shares, files] = [empty(), [...fileShares, ...empty()], fileShares.length];
  const parts = shares.map((_, at) => Math.max(at - files, 0));
  const add = (part, share, sign) => share.forEach((value, at) => (loads[part][at] += sign * value));
  const size = (file) => shares[file][0] + shares[file][1];
  for (const file of [...fileShares.keys()].sort((a, b) => size(b) - size(a))) {
    parts[file] = placeOfLargest(loads.map((load) => -(load[0] * shares[file][0] + load[1] * shares[file][1])));
    add(parts[file], shares[file], 1);
  }
  for (let round = 0, hasChanged = true; hasChanged && round < MOST_ROUNDS; round++) {
    const before = parts.join();
    for (let file = 0; file < files; file++) {
      const own = parts[file];
      const given = (other, at) => shares[file][at] - shares[other][at];
      const gain = (other, at) => given(other, at) * (loads[own][at] - loads[parts[other]][at] - given(other, at));
      const gains = shares.map((_, other) => gain(other, 0) + gain(other, 1));
      const other = placeOfLargest(gains);
      if (gains[other] <= SMALLEST_GAIN) continue;
      const moved = [given(other, 0), given(other, 1)];
      add(own, moved, -1);
      add(parts[other], moved, 1);
      parts[file] = parts[other];
      if (other < files) parts[other] = own;
    }
    hasChanged = parts.join() !== before;
  }
  return parts.slice(0, files);
}

/** Sets the `part` of each step, from 1 to `count`. `groups` has the steps of each file. */
function splitIntoParts(groups, linesOf, count) {
  const totals = groups.map(({ steps }) => [total(steps, linesOf), total(steps, ({ row }) => Math.round(row.risk * RISK_UNITS))]);
  const whole = [0, 1].map((at) => total(totals, (each) => each[at]) || 1);
  const parts = balancedParts(totals.map((each) => each.map((value, at) => value / whole[at])), Math.min(count, groups.length));
  const inOrder = [...new Set(parts)];
  groups.forEach(({ steps }, at) => steps.forEach((step) => (step.part = inOrder.indexOf(parts[at]) + 1)));
}
