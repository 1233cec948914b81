/** What the index files a change under. Every change has the mark of the root folder, "". */
export const MARKS = {
  path: (path: string) => `p:${path}`,
  /** By name or by key. */
  actor: (name: string) => `a:${name.normalize("NFC").toLowerCase()}`,
  /** Without the key of its owner, it covers every run of that name. */
  run: (run: string, owner?: string) => (owner === undefined ? `r:${run}` : `r:${run} ${owner}`),
};
