import * as yaml from "js-yaml";
import { type Flaw, unreadable } from "./flaw.ts";

/** Takes an application's own tags, such as `!Ref`, for plain values. */
const SCHEMA = yaml.CORE_SCHEMA.withTags(
  [yaml.strTag, yaml.seqTag, yaml.realMapTag].map((tag) => ({
    ...tag,
    tagName: "!",
    matchByTagPrefix: true,
  })),
  yaml.realMapTag,
);

export function checkYaml(text: string): Flaw | undefined {
  try {
    yaml.loadAll(text, { schema: SCHEMA });
    return undefined;
  } catch (error) {
    return unreadable(error instanceof yaml.YAMLException ? `YAML (${error.reason})` : "YAML");
  }
}
