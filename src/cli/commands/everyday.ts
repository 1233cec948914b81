import type { Command } from "../command.ts";
import { checkout, status, submit, sync } from "./checkout.ts";

// The build puts this file in place of index.ts, to make a smaller program that starts sooner. See ../launch.ts.
export const COMMANDS: Command[] = [checkout, status, submit, sync];
export const COMMAND_GROUPS = {};
