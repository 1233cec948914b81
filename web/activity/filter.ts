import { useSearchParams } from "../urls.ts";

const KEYS = ["actor", "path", "from", "to"] as const;

/** As it stands in the address. `from` and `to` are days in the visitor's time zone, and both count. */
export type Filter = Partial<Record<(typeof KEYS)[number], string>>;

export function useFilter(): Filter {
  const params = useSearchParams();
  return Object.fromEntries(KEYS.flatMap((key) => (params.get(key) ? [[key, params.get(key)]] : [])));
}

export function logQueryOf({ actor, path, from, to }: Filter) {
  // A folder is often typed with a slash before or after it.
  return {
    actor,
    path: path?.replace(/^\/|\/$/g, "") || undefined,
    from: startOf(from),
    until: startOf(to, 1),
  };
}

function startOf(day: string | undefined, daysLater = 0): string | undefined {
  const start = new Date(`${day}T00:00`);
  start.setDate(start.getDate() + daysLater);
  return start.toJSON() ?? undefined;
}
