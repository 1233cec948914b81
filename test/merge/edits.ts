// Random edits of records that have a hidden identity, so that the right merge is known by construction.

/** Few values, so that lines repeat. */
export const VALUES = {
  role: ["read", "write", "admin"],
  team: ["eng", "ops"],
  level: ["1", "2", "3"],
  site: ["north", "south"],
  tier: ["gold", "basic"],
};
export const GROUPS = ["Planned", "Active", "Closed"];
const NAMES = "alder birch cedar dogwood elm fir ginkgo hazel juniper larch maple oak".split(" ");
const NEW_NAMES = "poplar quince rowan spruce tamarind walnut willow yew".split(" ");

export function firstVersion(dice) {
  const columns = ["role", "team", "level"].map((id) => ({ id, name: id }));
  const names = shuffled(dice, NAMES).slice(0, 3 + dice.below(6));
  return { columns, records: names.map((name) => newRecord(dice, name, columns)) };
}

/** `used` holds the names that this line of edits has had: to bring one back would be the same record to any reader. */
export function edited(dice, version, format, used) {
  const next = structuredClone(version);
  for (const { name } of [...version.records, ...version.columns]) used.add(name);
  const kinds = [
    ...RECORD_EDITS,
    ...(format.hasColumns ? COLUMN_EDITS : []),
    ...(format.hasGroups ? ["regroup", "regroup"] : []),
  ];
  for (let count = 1 + dice.below(3); count > 0; count--) {
    const unused = (names) => {
      const name = pick(
        dice,
        names.filter((each) => !used.has(each)),
      );
      used.add(name);
      return name;
    };
    const record = pick(dice, next.records);
    EDITS[pick(dice, kinds)]({ dice, ...next, record, unused });
  }
  return next;
}

const RECORD_EDITS = ["edit", "edit", "edit", "edit", "add", "add", "delete", "move", "sort", "rename"];
const COLUMN_EDITS = ["addColumn", "deleteColumn", "moveColumn"];

const EDITS = {
  edit({ dice, record, columns }) {
    const { id } = pick(dice, columns);
    record.values[id] = pick(
      dice,
      VALUES[id].filter((value) => value !== record.values[id]),
    );
  },
  add({ dice, records, columns, unused }) {
    const at = dice.oneIn(2) ? records.length : dice.below(records.length);
    records.splice(at, 0, newRecord(dice, unused(NEW_NAMES), columns));
  },
  delete({ records, record }) {
    if (records.length > 2) records.splice(records.indexOf(record), 1);
  },
  move: ({ dice, records }) => moveOne(dice, records),
  sort({ dice, records, columns }) {
    const by = dice.oneIn(2) ? undefined : pick(dice, columns).id;
    const keyOf = ({ name, values }) => (by ? values[by] : name);
    records.sort((a, b) => keyOf(a).localeCompare(keyOf(b)));
  },
  rename({ record, unused }) {
    record.name = unused(NEW_NAMES);
  },
  regroup({ dice, record }) {
    record.group = pick(
      dice,
      GROUPS.filter((group) => group !== record.group),
    );
  },
  addColumn({ dice, records, columns, unused }) {
    const id = unused(["site", "tier"]);
    if (!id) return;
    columns.splice(dice.below(columns.length + 1), 0, { id, name: id });
    for (const { values } of records) values[id] = pick(dice, VALUES[id]);
  },
  deleteColumn({ dice, columns }) {
    if (columns.length > 2) columns.splice(dice.below(columns.length), 1);
  },
  moveColumn: ({ dice, columns }) => moveOne(dice, columns),
};

function newRecord(dice, name, columns) {
  const values = Object.fromEntries(columns.map(({ id }) => [id, pick(dice, VALUES[id])]));
  return { id: `${name} ${dice.below(1e9)}`, name, group: pick(dice, GROUPS), values };
}

export const pick = (dice, items) => items[dice.below(items.length || 1)];

function moveOne(dice, items) {
  const [item] = items.splice(dice.below(items.length), 1);
  items.splice(dice.below(items.length + 1), 0, item);
}

function shuffled(dice, items) {
  const rest = [...items];
  return items.map(() => rest.splice(dice.below(rest.length), 1)[0]);
}
