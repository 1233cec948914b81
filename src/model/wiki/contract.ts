import type { Contract } from "../api/projects.ts";
import { DEFAULT_CONTRACT } from "../contract.ts";

export const KNOWLEDGE_CONTRACT = {
  ...DEFAULT_CONTRACT,
  maxPageBytes: 256 * 1024,
} satisfies Contract;
