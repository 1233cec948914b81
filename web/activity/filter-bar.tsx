import { X } from "lucide-react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { foldersAbove } from "../../src/model/paths.ts";
import { useProject } from "../project-context.tsx";
import { Button, Field } from "../ui/index.ts";
import { projectUrl, withQuery } from "../urls.ts";
import type { Filter } from "./filter.ts";
import type { LoggedChange } from "./use-feed.ts";

const MAX_SUGGESTIONS = 100;

/** Any name or path can be typed. Those of the loaded `changes` are suggested. */
export function FilterBar({ filter, changes }: { filter: Filter; changes: LoggedChange[] }) {
  const home = projectUrl(useProject().name);
  function apply(form: HTMLFormElement) {
    const fields = [...new FormData(form)].map(([key, value]) => [key, `${value}`.trim() || undefined]);
    navigate(withQuery(home, Object.fromEntries(fields)));
  }
  const field = (key: keyof Filter) => ({ name: key, defaultValue: filter[key], autoComplete: "off" });
  return (
    <form
      className="filter-bar"
      aria-label="Filter"
      onSubmit={(event) => {
        event.preventDefault();
        apply(event.currentTarget);
      }}
    >
      <Field
        {...field("actor")}
        label="Person or agent"
        placeholder="Anyone"
        suggestions={[...new Set(changes.map(({ actor }) => actor.name))].slice(0, MAX_SUGGESTIONS)}
      />
      <Field
        {...field("path")}
        label="Folder or file"
        placeholder="Anywhere"
        suggestions={[...new Set(changes.flatMap(({ paths }) => paths.flatMap(foldersAbove)))].slice(
          0,
          MAX_SUGGESTIONS,
        )}
      />
      <Field {...field("from")} label="From" type="date" />
      <Field {...field("to")} label="To" type="date" />
      <div className="row">
        <Button type="submit">Apply</Button>
        {Object.keys(filter).length > 0 && (
          <Link href={home} className="button ghost">
            <X />
            Show all
          </Link>
        )}
      </div>
    </form>
  );
}
