import * as yaml from "js-yaml";

const MAX_FIELDS = 50;
const MAX_ITEMS = 50;

/** A page's front matter as a title, a description and a list of the other fields. */
export default function FrontMatter({ source, hasHeading }: { source: string; hasHeading: boolean }) {
  const fields = fieldsOf(source);
  if (!fields) return <pre>{source}</pre>;
  const title = fields.find(([key]) => key.toLowerCase() === "title" && !hasHeading);
  const rest = fields.filter((field) => field !== title);
  return (
    <>
      {title && <h1>{wordsOf(title[1])}</h1>}
      <dl className="front-matter">
        {rest.slice(0, MAX_FIELDS).map(([key, value]) => (
          <div key={key}>
            <dt>{key}</dt>
            <dd>{wordsOf(value)}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}

function fieldsOf(source: string): [string, unknown][] | undefined {
  try {
    const [fields = {}] = yaml.loadAll(source, { schema: yaml.FAILSAFE_SCHEMA });
    return fields?.constructor === Object ? Object.entries(fields) : undefined;
  } catch {
    return undefined;
  }
}

/** Goes one level deep and no further, since anchors can make a small text stand for a vast value. */
function wordsOf(value: unknown, isInner = false): string {
  if (typeof value !== "object" || value === null) return `${value ?? ""}`.slice(0, 2000);
  if (isInner) return "…";
  return Object.entries(value)
    .slice(0, MAX_ITEMS)
    .map(([key, inner]) => (Array.isArray(value) ? "" : `${key}: `) + wordsOf(inner, true))
    .join(", ");
}
