export interface Finding {
  status: "ok" | "warning" | "failed";
  detail: string;
  hint?: string;
}

export const ok = (detail: string): Finding => ({ status: "ok", detail });
export const warning = (detail: string, hint: string): Finding => ({ status: "warning", detail, hint });
export const failed = (detail: string, hint: string): Finding => ({ status: "failed", detail, hint });
