// Searches the rows by name, as Java and C++ write names: `a.b.Type`, `Type::method`, `Type#method` or `method()`.

const [EXACT_NAME, EXACT_CLASS, PART_OF_NAME, ELSEWHERE] = [0, 1, 2, 3];

/** Returns text in lower case, with a dot for each separator of names. */
const dotted = (text) => text.toLowerCase().replace(/::|[#$/\\]/g, ".");
const endsWithName = (name, word) => name === word || name.endsWith(`.${word}`);

// What comes along when a name is pasted from code, a plan, a compiler's message or a stack trace.
const AROUND_A_NAME = [
  /`|^\s*at\s+(?=\S+\()/g,
  /(?<=[\p{L}\d_])(?<!\boperator)<[^()]*>/gu, // type arguments
  /(?<=\))(\s*(\b(const|volatile|noexcept|override|final)\b|\bthrows\s.*|->.*|=\s*\w+|[&;{}]))+\s*$/g, // the end of a declaration
  /(?<=[^\s/\\])(?<!\boperator)\([^)]*\)(?![\w.])/g, // parameters
  /(?<=\.\w+)(:\d+)+:?/g, // a line and a column
  /(?<!\S)(::|\.[/\\])/g,
];

/** Splits a search into words. */
const searchWords = (text) =>
  dotted(AROUND_A_NAME.reduce((rest, part) => rest.replace(part, ""), text)).split(/\s+/).filter(Boolean);

/** Returns the words to search for. If nothing has them all, a pasted declaration loses what stands before its name. */
function wordsToFind(text, hasMatch) {
  const words = searchWords(text);
  return words.length > 1 && text.includes("(") && !hasMatch(words) ? [words.at(-1).replace(/^[*&]+/, "")] : words;
}

/** Returns what a search reads in a row: its full `names`, the `classes` that it is in or holds, and all its `text`. */
function searchKeys(row) {
  if (row instanceof Method) {
    const owner = dotted(row.owner);
    const name = owner ? `${owner}.${dotted(row.short.split(/\.|::/).at(-1))}` : dotted(row.short);
    return { names: [name], classes: [owner], text: `${name} ${dotted(row.reasons)}`, path: (row.above.path ??= dotted(row.above.name)) };
  }
  const name = dotted(row.name);
  const names = row.level.kind === "file" ? [name, name.replace(/\.\w+$/, "")] : [name];
  const classes = [...new Set(row.methods?.map((method) => method.owner))].map(dotted);
  return { names, classes, text: dotted(`${name} ${classes.join(" ")} ${row.where} ${row.reasons}`), path: "" };
}

function closeness({ names, classes }, word) {
  if (names.some((name) => endsWithName(name, word))) return EXACT_NAME;
  if (classes.some((name) => endsWithName(name, word))) return EXACT_CLASS;
  return names[0].includes(word) ? PART_OF_NAME : ELSEWHERE;
}

/** Returns the rows that have every word, and sets the `closeness` of each: the lower, the better it matches. */
function searchRows(rows, words) {
  if (!words.length) return rows;
  return rows.filter((row) => {
    const keys = (row.searchKeys ??= searchKeys(row));
    if (!words.every((word) => keys.text.includes(word) || keys.path.includes(word))) return false;
    row.closeness = Math.min(...words.map((word) => closeness(keys, word)));
    return true;
  });
}
