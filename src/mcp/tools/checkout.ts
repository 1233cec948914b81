import { z } from "zod";
import type { Checkout } from "../../client/checkout/checkout.ts";
import { across } from "../../client/knowledge/across.ts";
import { Message } from "../../model/schemas/changes.ts";
import { boundedList } from "../result-size.ts";
import { Path, type Tool, tool } from "../tool.ts";

const Paths = z.array(
  Path.transform((path) => path.replace(/^\.(\/|$)|(?<=.)\/$/g, "")).refine(
    (path) => path === "" || path.split("/").every((name) => !/^\.{0,2}$/.test(name)),
    "must run from the project root, and stay inside it",
  ),
);

/** What the commands of the same names do, for an agent whose sandbox keeps those from the network and from `.git`. */
export function checkoutTools(open: () => Checkout): Tool[] {
  const inEach = async (paths: string[], work: (part: Checkout, paths: string[]) => Promise<object>) =>
    brief(await across(open(), paths, work));
  return [
    tool(
      {
        name: "download",
        description: "Replace pointers on disk with the real files, before you open or edit them.",
        effect: "fetches",
        input: { paths: Paths.min(1) },
      },
      (_, { paths }) => inEach(paths, (part, own) => part.download(own)),
    ),
    tool(
      {
        name: "sync",
        description: "Bring others' changes to disk.",
        effect: "fetches",
        input: { waitText: z.boolean().optional() },
      },
      (_, options) => inEach([], (part) => part.sync(options)),
    ),
    tool(
      {
        name: "submit",
        description: "Save the edits on disk.",
        effect: "replaces",
        input: { message: Message, paths: Paths.optional(), propose: z.boolean().optional() },
      },
      (_, { message, paths = [], propose }) =>
        inEach(paths, (part, own) => part.submit({ message, paths: own, propose })),
    ),
    tool(
      {
        name: "resolve",
        description:
          "Settle conflicts on disk, then submit. mine wins each clash, whole takes your file, merged your edit in _conflicts/, both keeps yours as a copy.",
        effect: "replaces",
        input: { paths: Paths.min(1), take: z.enum(["mine", "whole", "merged", "theirs", "both"]) },
      },
      (_, { paths, take }) =>
        inEach(paths, (part, own) =>
          part.resolve(own, take === "whole" ? "mine" : take, { whole: take === "whole" }),
        ),
    ),
  ];
}

/** Cuts each list. A conflict's clashes come with the error that it causes. */
function brief(result: object): object {
  const fields = Object.entries(result).map(([name, value]) => {
    if (!Array.isArray(value)) return { [name]: value };
    return boundedList(name, name === "conflicts" ? value.map(({ path }) => path) : value);
  });
  return Object.assign({}, ...fields);
}
