import { CairnError } from "../model/errors.ts";
import { readText } from "../system/files.ts";

const APIS = ["openai", "azure", "anthropic", "google", "ollama"] as const;
type Api = (typeof APIS)[number];

/** Where a language model is. No address is assumed, so no text goes anywhere that the user has not named. */
export interface ModelSettings {
  name: string;
  /** What comes before an operation's path, such as `/chat/completions`. */
  url: string;
  /** Sent with every request. */
  query?: string;
  api: Api;
  /** OpenAI's and Azure's Responses API takes the place of Chat Completions. */
  usesResponses?: boolean;
  key?: string;
}

const OPENAI_HOST = /(^|\.)api\.openai\.com$/;
const AZURE_HOST = /\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)$/;
const OLLAMA_PORT = "11434";
/** People paste a whole endpoint as often as its base. */
const OPERATION = /(\/chat\/completions|\/responses|\/messages|\/models\/[^/]+:generateContent)?\/*$/;

export const HOW_TO_SET_A_MODEL =
  "Set CAIRN_MODEL to a model's name, CAIRN_MODEL_URL to its provider's address, such as " +
  "https://api.openai.com or http://127.0.0.1:11434 for Ollama, and CAIRN_MODEL_KEY if it needs a key.";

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
  const api = apiAt(address, CAIRN_MODEL_API?.toLowerCase());
  const key = (CAIRN_MODEL_KEY || (CAIRN_MODEL_KEY_FILE ? readText(CAIRN_MODEL_KEY_FILE) : ""))?.trim();
  if (key === undefined) throw misconfigured("CAIRN_MODEL_KEY_FILE names no file.");
  if (!/^[!-~]*$/.test(key)) throw misconfigured("The model's key has characters that no key has.");
  return {
    name,
    url: address.origin + basePath(api, address.pathname.replace(OPERATION, ""), address.search),
    query: address.search,
    api,
    usesResponses: OPENAI_HOST.test(address.hostname) || /\/responses\/*$/.test(address.pathname),
    key: key || undefined,
  };
}

/** A vendor's imitation of OpenAI's API loses things, so at its own host "openai" gives way to its own. */
function apiAt({ hostname, port, pathname }: URL, named?: string): Api {
  const chosen = APIS.find((api) => api === named);
  if (named && !chosen) throw misconfigured(`CAIRN_MODEL_API takes one of ${APIS.join(", ")}.`);
  if (chosen && chosen !== "openai") return chosen;
  if (hostname === "api.anthropic.com") return "anthropic";
  if (hostname === "generativelanguage.googleapis.com") return "google";
  if (AZURE_HOST.test(hostname) && /^\/$|\/openai\b/.test(pathname)) return "azure";
  return chosen ?? (port === OLLAMA_PORT ? "ollama" : "openai");
}

function basePath(api: Api, path: string, query: string): string {
  if (api === "ollama") return `${path.replace(/\/(v1|api|api\/chat)$/, "")}/api`;
  if (api === "google") return path.replace(/\/openai$/, "") || "/v1beta";
  // Only the older addresses, which name a dated version, go without /v1.
  if (api === "azure" && (path === "" || (path === "/openai" && !query))) return "/openai/v1";
  return path || "/v1";
}

export function requireModel(): ModelSettings {
  const settings = modelSettings();
  if (settings) return settings;
  throw misconfigured("No model is configured.");
}

function misconfigured(detail: string): CairnError {
  return new CairnError("invalid", detail, { hint: HOW_TO_SET_A_MODEL });
}
