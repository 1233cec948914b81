import { CairnError } from "../model/errors.ts";
import { readText } from "../system/files.ts";

/** Where a language model is. No address is assumed, so no text goes anywhere that the user has not named. */
export interface ModelSettings {
  name: string;
  /** What comes before `/chat/completions` or `/messages`. */
  url: string;
  api: "openai" | "anthropic";
  key?: string;
}

export const HOW_TO_SET_A_MODEL =
  "Set CAIRN_MODEL to a model's name, CAIRN_MODEL_URL to an OpenAI-compatible or Anthropic address such as " +
  "http://127.0.0.1:11434/v1, and CAIRN_MODEL_KEY if it needs a key.";

/** Undefined when no model is configured. */
export function modelSettings(env: NodeJS.ProcessEnv = process.env): ModelSettings | undefined {
  const {
    CAIRN_MODEL: name,
    CAIRN_MODEL_URL: url,
    CAIRN_MODEL_API,
    CAIRN_MODEL_KEY,
    CAIRN_MODEL_KEY_FILE,
  } = env;
  if (!name && !url) return undefined;
  if (!name) throw misconfigured("CAIRN_MODEL is not set.");
  const address = url && URL.canParse(url) ? new URL(url) : undefined;
  if (!address || !/^https?:$/.test(address.protocol) || address.username || address.password)
    throw misconfigured("CAIRN_MODEL_URL must be an http or https URL, without a password.");
  const api =
    CAIRN_MODEL_API?.toLowerCase() || (address.hostname === "api.anthropic.com" ? "anthropic" : "openai");
  if (api !== "openai" && api !== "anthropic")
    throw misconfigured("CAIRN_MODEL_API takes openai or anthropic.");
  const key = (CAIRN_MODEL_KEY || (CAIRN_MODEL_KEY_FILE ? readText(CAIRN_MODEL_KEY_FILE) : ""))?.trim();
  if (key === undefined) throw misconfigured("CAIRN_MODEL_KEY_FILE names no file.");
  if (!/^[!-~]*$/.test(key)) throw misconfigured("The model's key has characters that no key has.");
  const path = address.pathname.replace(/(\/chat\/completions|\/messages)?\/*$/, "") || "/v1";
  return { name, url: address.origin + path, api, key: key || undefined };
}

export function requireModel(): ModelSettings {
  const settings = modelSettings();
  if (settings) return settings;
  throw misconfigured("No model is configured.");
}

function misconfigured(detail: string): CairnError {
  return new CairnError("invalid", detail, { hint: HOW_TO_SET_A_MODEL });
}
