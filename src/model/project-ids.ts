/** A checkout says which project it means by each name, since a name can pass to another project. */
export const PROJECT_IDS_HEADER = "cairn-project-ids";

/** The header's value, for pairs of a name and an id. */
export function formatProjectIds(projects: [name: string, id: string][]): string {
  return new URLSearchParams(
    projects.map(([name, id]): [string, string] => [name.toLowerCase(), id]),
  ).toString();
}

export function projectIdIn(header: string | undefined, name: string): string | undefined {
  return new URLSearchParams(header).get(name.toLowerCase())?.match(/^\w{1,64}$/)?.[0];
}
