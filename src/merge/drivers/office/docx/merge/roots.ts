import type { Kind, Node } from "../../../../engine/node.ts";
import { mapSides, type Sides } from "../../../../sides.ts";
import { bodyOf } from "../read/blocks.ts";
import { headersOf } from "../read/headers.ts";
import type { Version } from "../read/version.ts";
import { blockNode } from "./nodes.ts";
import { alignOutlines } from "./outline.ts";

const DOCUMENT: Kind = { name: "document", order: "free" };

/** The key of the body among the headers and footers. */
export const BODY = "";

/** Each version's body, headers and footers as one tree. */
export function rootNodes(versions: Sides<Version>): Sides<Node> {
  alignOutlines(mapSides(versions, bodyOf));
  return mapSides(versions, (version) => {
    const stories = [[BODY, bodyOf(version)] as const, ...headersOf(version)];
    const children = stories.map(([key, story]) => ({ ...blockNode(story), key, label: key }));
    const textOf = (level: "source" | "value") =>
      children.map((child) => `${child.key}\n${child[level]}`).join("\n");
    return { kind: DOCUMENT, children, source: textOf("source"), value: textOf("value") };
  });
}
