// Pairs of edits with their right answer, which comes from the records' hidden identities and never from their text.
import { Dice } from "../../torture/dice.ts";
import { edited, firstVersion } from "./edits.ts";
import { FORMATS } from "./formats.ts";

/**
 * `judge` takes a merged text, or undefined for a conflict, and gives "right", "needless" or "wrong".
 * With `undo`, `mine` is the version before a change, `base` the one after it, and `theirs` the head.
 */
export function makeCase(formatName, seed, { undo = false } = {}) {
  const format = FORMATS[formatName];
  const dice = new Dice(`${formatName} ${seed}`);
  const first = firstVersion(dice);
  const used = new Set();
  const second = edited(dice, first, format, used);
  const versions = undo
    ? { base: second, theirs: edited(dice, second, format, used), mine: first }
    : { base: first, theirs: second, mine: edited(dice, first, format, new Set()) };
  const [base, theirs, mine] = [versions.base, versions.theirs, versions.mine].map(format.print);
  // Of two new records with one name, no text says whether they are one. Cases written by hand cover that.
  const newNames = ({ records }) =>
    records.map(({ name }) => name).filter((name) => !versions.base.records.some((old) => old.name === name));
  if (newNames(versions.mine).some((name) => newNames(versions.theirs).includes(name)))
    return makeCase(formatName, `${seed}+`, { undo });
  // No text tells a renamed record from one that replaces it, so a result is right if it is so on either reading.
  const asReplaced = (version) => ({
    ...version,
    records: version.records.map((record) => ({ ...record, id: record.name })),
  });
  const readings = [
    versions,
    { base: asReplaced(versions.base), theirs: asReplaced(versions.theirs), mine: asReplaced(versions.mine) },
  ];

  function judge(merged) {
    if (base === theirs || base === mine)
      return merged === (base === theirs ? mine : theirs) ? "right" : "wrong";
    if (readings.some((reading) => isRight(merged, reading, format, undo))) return "right";
    return merged === undefined ? "needless" : "wrong";
  }
  return { path: format.path, base, theirs, mine, judge };
}

function isRight(merged, versions, format, undo) {
  const expected = expectation(versions, format, undo);
  if (merged === undefined) return expected.isConflict || expected.mayConflict;
  if (expected.isConflict) return false;
  // The text tells which order was chosen. It must be exactly the right records in that order, and the order must be allowed.
  const inTextOrder = (items) =>
    items.toSorted((a, b) => merged.search(wordOf(a)) - merged.search(wordOf(b)));
  const columns = format.hasColumns ? inTextOrder(expected.columns) : expected.columns;
  const result = { records: inTextOrder(expected.records), columns };
  return (
    format.print(result) === merged &&
    ["records", "columns"].every((part) => keepsOrder(result, versions, part, format))
  );
}

const wordOf = ({ name }) => new RegExp(`\\b${name}\\b`);
const find = (items, id) => items.find((item) => item.id === id);

function expectation({ base, theirs, mine }, format, agree) {
  const verdict = { isConflict: false, mayConflict: false };
  const conflict = (when) => {
    verdict.isConflict ||= when;
  };
  const allowConflict = (when) => {
    verdict.mayConflict ||= when;
  };
  const choose = (old, a, b) => {
    conflict(a !== old && b !== old && !(agree && a === b));
    return a === old ? b : a;
  };
  const idsOf = (part) => [
    ...new Set([base, theirs, mine].flatMap((version) => version[part].map(({ id }) => id))),
  ];
  const inEach = (part, id) => [base, theirs, mine].map((version) => find(version[part], id));
  const has = (version, id) => find(version.columns, id) !== undefined;
  const columns = idsOf("columns")
    .filter((id) => !has(base, id) || (has(theirs, id) && has(mine, id)))
    .map((id) => ({ id, name: id }));
  conflict(!agree && base.columns.some(({ id }) => !has(theirs, id) && !has(mine, id)));
  const cellOf = (version, record, id) => (has(version, id) ? record?.values[id] : undefined);
  const editsCell = (version, old, record, id) =>
    has(base, id) && has(version, id) && old.values[id] !== record.values[id];
  const edits = (version, old, record) =>
    old.name !== record.name || base.columns.some(({ id }) => editsCell(version, old, record, id));
  const regroups = (old, record) => format.hasGroups === true && old.group !== record.group;

  function merged(old, a, b) {
    const values = {};
    for (const id of idsOf("columns")) {
      const [before, first, second] = [cellOf(base, old, id), cellOf(theirs, a, id), cellOf(mine, b, id)];
      if (find(columns, id)) values[id] = choose(before, first, second);
      else conflict(editsCell(theirs, old, a, id) || editsCell(mine, old, b, id));
    }
    const bothEdit = edits(theirs, old, a) && edits(mine, old, b);
    conflict(format.isOneUnit === true && bothEdit && !(agree && sameRecord(a, b)));
    const group = format.hasGroups ? choose(old.group, a.group, b.group) : old.group;
    return { id: old.id, name: choose(old.name, a.name, b.name), group, values };
  }

  const reorders = (version, part = "records") => isReordered(base[part], version[part]);
  const records = idsOf("records").flatMap((id) => {
    const [old, a, b] = inEach("records", id);
    if (!old) {
      const isDeleted = ({ id }) => !find(columns, id);
      conflict((a ? theirs : mine).columns.some(isDeleted));
      const values = Object.fromEntries(
        columns.map(({ id }) => [id, cellOf(theirs, a, id) ?? cellOf(mine, b, id)]),
      );
      return [{ ...(a ?? b), values }];
    }
    if (a && b) return [merged(old, a, b)];
    const [version, kept] = a ? [theirs, a] : [mine, b];
    conflict(kept ? edits(version, old, kept) || regroups(old, kept) : !agree);
    return [];
  });
  for (const part of ["records", "columns"]) allowConflict(reorders(theirs, part) && reorders(mine, part));
  return { ...verdict, records, columns };
}

function sameRecord(a, b) {
  return JSON.stringify([a.name, a.values]) === JSON.stringify([b.name, b.values]);
}

function isReordered(before, after) {
  const shared = (items, others) =>
    items
      .filter(({ id }) => find(others, id))
      .map(({ id }) => id)
      .join();
  return shared(before, after) !== shared(after, before);
}

/** Two old items swap places if either writer swapped them. A new one keeps its place unless the other writer reordered. */
function keepsOrder(result, { base, theirs, mine }, part, { hasGroups, isUnordered }) {
  const at = (version, { id }) => version[part].findIndex((item) => item.id === id);
  const precedes = (version, a, b) =>
    at(version, a) < 0 || at(version, b) < 0 ? undefined : at(version, a) < at(version, b);
  const stayed = ({ id, group }) =>
    [base, theirs, mine].every((version) => (find(version[part], id)?.group ?? group) === group);
  if (isUnordered) return true;
  return result[part].every((a, index) =>
    result[part].slice(index + 1).every((b) => {
      if (hasGroups && (a.group !== b.group || !stayed(a) || !stayed(b))) return true;
      const [old, first, second] = [base, theirs, mine].map((version) => precedes(version, a, b));
      if (old !== undefined) return first === old ? second : first;
      if (first !== undefined && second !== undefined) return first || second;
      if (first === undefined && second === undefined) return true;
      return (first ?? second) || isReordered(base[part], (first === undefined ? theirs : mine)[part]);
    }),
  );
}
