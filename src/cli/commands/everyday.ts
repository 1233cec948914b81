import type { Command } from "../command.ts";
import { checkoutCommands } from "./checkout.ts";

// The build puts this file in place of index.ts, to make a smaller program that starts sooner. See ../launch.ts.
export const COMMANDS: Command[] = checkoutCommands;
export const COMMAND_GROUPS = {};
