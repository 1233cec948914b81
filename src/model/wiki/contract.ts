import { DEFAULT_CONTRACT } from "../contract.ts";
import type { Contract } from "../schemas/contract.ts";

export const KNOWLEDGE_CONTRACT = {
  ...DEFAULT_CONTRACT,
  maxPageBytes: 256 * 1024,
} satisfies Contract;
