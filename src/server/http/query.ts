import type { z } from "zod";
import { CairnError } from "../../model/errors.ts";
import { invalid, validate } from "./body.ts";

/** Refuses unknown parameters. Ignoring a misspelt one could return, say, the wrong version of a file. */
export function readQuery(url: string, schema?: z.ZodObject): unknown {
  const known = Object.keys(schema?.shape ?? {});
  const given: Record<string, string> = {};
  for (const [name, value] of new URLSearchParams(/\?.*/s.exec(url)?.[0])) {
    if (!known.includes(name)) {
      const quoted = JSON.stringify(name.slice(0, 100));
      throw new CairnError("invalid", `This route takes no query parameter ${quoted}.`, {
        hint: `It takes ${known.join(", ") || "none"}.`,
      });
    }
    if (name in given) throw invalid(`The query parameter ${name} is given twice.`);
    given[name] = value;
  }
  return schema && validate(schema, given);
}
