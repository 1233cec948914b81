import type { Fields, Node } from "./node.ts";

/** The fields that tell a list's records apart. */
export interface RecordKey {
  fields: string[];
  /** Why it is taken for the key: for a name such as `id`, for coming first, or only for being unique so far. */
  reason: "name" | "position" | "uniqueness";
  /** Numbers get reassigned, and later columns may be unique by chance, so a match needs a second look. */
  isWeak: boolean;
  of(node: Node): string | undefined;
}

const ID_NAMES = [
  /^(_?id|uuid|guid|uid|key)$/i,
  /^(name|slug|sku|code|ticker|symbol|isbn|e-?mail|user(name)?|login|handle|path|url|title)$/i,
];
/** Anywhere but first, `owner_id` is more likely a reference to something else. */
const ID_SUFFIX = /([\W_](id|ID|Id|name|Name|key|code|no|number)|[a-z](Id|ID|Name))$|^(#|no\.?|nr\.?)$/;
const NUMBER = /^[\s\d.,+\-%$€£¥()]*$|^(true|false|null)$/i;
const DATE = /^(\d{4}[-/.]\d\d?([-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4})\b|^\d{4}-\d\d-\d\dT|^(19|20)\d\d$/;
const SAMPLE_RECORDS = 20;
const MAX_NAMES = 100;
const MAX_KEY_FIELDS = 4;
const MAX_CANDIDATES = 12;

/** What might identify these records, the likeliest first. The caller takes the first that is unique. */
export function candidateKeys(nodes: readonly Node[]): RecordKey[] {
  const records = nodes.slice(0, SAMPLE_RECORDS).filter(({ fields }) => fields);
  const sample = records.map(({ fields }) => fields as Fields);
  const names = [...new Set(sample.flatMap((fields) => fields.names().slice(0, MAX_NAMES)))];
  const all = (name: string, pattern: RegExp) =>
    sample.every((fields) => pattern.test(fields.get(name) ?? "0"));
  const isDate = (name: string) => all(name, DATE);
  const isAmount = (name: string) => all(name, NUMBER) && !isDate(name);
  const isText = (name: string) => !isAmount(name) && !isDate(name);
  const [first = "", second] = names;

  const declared = [
    ...names.filter((name) => ID_NAMES[0]?.test(name)),
    ...(ID_SUFFIX.test(first) ? [first] : []),
    ...names.filter((name) => ID_NAMES[1]?.test(name)),
  ].map((name) => recordKey([name], "name", isAmount(name)));

  // Many things happen on one day, so a date that a description follows is no key by itself.
  const shortest = isDate(first) && second !== undefined && isText(second) ? 2 : 1;
  const leading: string[][] = [];
  // A key of all the fields would leave nothing to edit.
  for (let count = 1; count < names.length && count <= MAX_KEY_FIELDS; count++) {
    if (isAmount(names[count - 1] as string)) break;
    if (count >= shortest) leading.push(names.slice(0, count));
  }
  const others = names.length > 1 ? [...names.slice(1).filter(isText), ...[first].filter(isAmount)] : [];
  return [
    ...declared,
    ...leading.map((fields) => recordKey(fields, "position", fields.length > 1)),
    ...others.map((name) => recordKey([name], "uniqueness", true)),
  ]
    .filter(({ of }) => records.filter(of).length * 2 > records.length)
    .slice(0, MAX_CANDIDATES);
}

function recordKey(names: string[], reason: RecordKey["reason"], isWeak: boolean): RecordKey {
  const [first = "", ...rest] = names;
  const of = ({ fields }: Node) => {
    let key = fields?.get(first);
    for (const name of rest) key = key && `${key}, ${fields?.get(name) ?? ""}`;
    return key || undefined;
  };
  return { fields: names, reason, isWeak, of };
}
