import type { Node } from "../engine/node.ts";

/** A short value under a short name, as in `Due: May 1` or `numpy==2.0`. */
const SETTING =
  /^[\s"'*+-]*(?!note|todo|https?)(\p{L}[\p{L}\p{N}_.-]*(?: [\p{L}\p{N}]+){0,2})\**(?::\** | ?[=<>~]?= ?)\S+(?: \S+){0,3}$/iu;
const MAX_SETTING_LENGTH = 100;

/** The name that a line sets, in lower case. */
export function settingOf({ source }: Pick<Node, "source">): string | undefined {
  return source.length > MAX_SETTING_LENGTH ? undefined : SETTING.exec(source)?.[1]?.toLowerCase();
}
