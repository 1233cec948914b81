const UNIT_SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

/** The seconds in a span such as 90s, 1.5h or 2w. */
export function secondsIn(typed: string): number | undefined {
  const [, amount, unit = ""] = /^(\d{1,9}(?:\.\d+)?)([smhdw])$/.exec(typed) ?? [];
  return amount === undefined ? undefined : Math.ceil(Number(amount) * (UNIT_SECONDS[unit] as number));
}
