/** How long a deleted project can be brought back. */
export const KEPT_DAYS = 30;

export const erasureAfter = (deletedAtMs: number) => deletedAtMs + KEPT_DAYS * 24 * 3600 * 1000;
