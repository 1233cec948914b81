/** Where a node is in its file. The label is a function, because it is needed only for a clash or an edit. */
export interface Location {
  parent?: Location;
  label(): string;
}

const KEY = /^key "(.*)"$/;
const LINE = /^line \d/;

export const ROOT: Location = { label: () => "" };

export function within(parent: Location, label: () => string): Location {
  return { parent, label };
}

/** A place in a reader's words, such as `row "Leases", column Status` or `key "server.port"`. */
export function describe(place: Location): string {
  const labels: string[] = [];
  for (let at: Location | undefined = place; at; at = at.parent) {
    const label = at.label();
    const [outer, inner] = [label, labels[0] ?? ""].map((text) => KEY.exec(text)?.[1]);
    if (outer !== undefined && inner !== undefined) labels[0] = `key "${outer}.${inner}"`;
    // A line's number needs none of the blocks around it.
    else if (label && !(LINE.test(label) && LINE.test(labels[0] ?? ""))) labels.unshift(label);
  }
  return labels.join(", ") || WHOLE_FILE;
}

export const WHOLE_FILE = "the whole file";
