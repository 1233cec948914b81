// Makes docs/http.md from the table of endpoints.
import { ENDPOINTS } from "../src/api/index.ts";
import { exportedSchemas, tagsOf } from "../src/api/names.ts";
import { jsonSchema, querySchema } from "../src/api/openapi.ts";
import { groupBy } from "../src/collections/group-by.ts";
import { ERROR_CODES } from "../src/model/errors.ts";
import { anchorOf, code, MADE, MEANINGS, page, table } from "./reference-page.ts";
import { derivedCall } from "./sdk-reference.ts";

/** These occur in many places, so each is described once, at the end. */
const SHARED = ["Actor", "Change", "Comment", "Conflict", "Diff", "FileDiff", "Problem", "Proposal"];
/** The headings that are not just an OpenAPI tag with a capital. */
const TITLES = { session: "Signing in", mcp: "MCP", lfs: "Large files", wiki: "Knowledge" };

const shapeOf = (schema) => JSON.stringify(schema.properties);
const link = (heading) => `[${heading}](#${anchorOf(heading)})`;
const titleOf = (tag) => TITLES[tag] ?? tag.replace(/^./, (letter) => letter.toUpperCase());

const exported = new Map([...exportedSchemas()].map(([schema, name]) => [name, schema]));
const shared = SHARED.map((name) => ({ name, schema: jsonSchema(exported.get(name)) }));
const sharedName = (schema) => shared.find((one) => shapeOf(one.schema) === shapeOf(schema))?.name;

function typeOf(schema) {
  if (sharedName(schema)) return link(sharedName(schema));
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" or ");
  if (schema.enum || "const" in schema) return (schema.enum ?? [schema.const]).map(code).join(" or ");
  return schema.type === "array" ? `list of ${typeOf(schema.items)}` : [schema.type].flat().join(" or ");
}

function fields(schema, prefix = "") {
  return Object.entries(schema.properties ?? {}).flatMap(([name, field]) => {
    const marked = `${prefix}${name}${schema.required?.includes(name) ? "" : "?"}`;
    const inner = field.items ?? field;
    const below = sharedName(inner) ? [] : fields(inner, `${prefix}${name}${field.items ? "[]" : ""}.`);
    return [[code(marked), typeOf(field), field.description ?? ""], ...below];
  });
}

/** `shown` has the route under which each schema was listed first. */
function describe(route, shown) {
  const name = `${route.method} ${route.path}`;
  const part = (title, schema, convert = jsonSchema) => {
    if (!schema) return [];
    const described = convert(schema);
    if (sharedName(described)) return `${title}: a ${typeOf(described)}.`;
    const rows = fields(described);
    if (rows.length > 2 && shown.has(schema)) return `${title}: as for ${code(shown.get(schema))}.`;
    shown.set(schema, name);
    return table([title, "Type", "Meaning"], rows);
  };
  const needs = { nothing: "no token", token: "any token" }[route.needs] ?? `the role ${route.needs}`;
  return [
    `### ${route.summary}`,
    `${code(name)} needs ${needs}. ${route.description ?? ""}`.trim(),
    route.sdk && `In the SDK: ${code(derivedCall(route))}.`,
    part("Query", route.query, querySchema),
    part("Body", route.body),
    typeof route.reply === "string" ? `The reply is ${code(route.reply)}.` : part("Reply", route.reply),
  ];
}

export function httpReference() {
  const groups = groupBy(Object.entries(ENDPOINTS), ([name, route]) => titleOf(tagsOf(name, route)[0]));
  const shown = new Map();
  return page([
    "# HTTP API",
    MADE,
    [...groups.keys(), "Shared objects"].map(link).join(" · "),
    "Send `Authorization: Bearer TOKEN`. The same routes are at `/api/v1/openapi.json`. A field that ends in `?` may be absent.",
    "A query parameter that a route does not list, or that is given twice, is a 400. Every `GET` also answers `HEAD`.",
    "To retry safely, send an `Idempotency-Key` header of up to 255 characters: a repeat of a request that succeeded gets the first answer, for at least 24 hours. That holds for every route that creates or changes something, but for `/mcp` and signing in. If the server died during the first try, a repeat may get a 409 with the code `failed`, which says that the outcome is unknown; a change, undo, restore or compaction, and a new project, fork, token or webhook, always gets an answer.",
    "An error is an RFC 9457 [problem](#problem) with a `code`, its cause in `detail` and the next step in `hint`. A project that the token may not see answers 404 with `forbidden`, as does a missing one to all but an admin.",
    table(
      ["`code`", "Status", "Meaning"],
      Object.entries(ERROR_CODES).map(([name, { status }]) => [code(name), status, MEANINGS[name]]),
    ),
    [...groups].map(([title, routes]) => [`## ${title}`, routes.map(([, route]) => describe(route, shown))]),
    "## Shared objects",
    shared.map(({ name, schema }) => [`### ${name}`, table(["Field", "Type", "Meaning"], fields(schema))]),
  ]);
}
