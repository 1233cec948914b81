import { Search } from "lucide-react";
import { useEffect, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { useProject } from "../project-context.tsx";
import { projectKey, queries } from "../queries.ts";
import { Button, Empty, Page, Tabs } from "../ui/index.ts";
import { useSearchParams } from "../urls.ts";
import { AskResults } from "./ask-results.tsx";
import { FindResults, GrepResults } from "./results.tsx";
import { MODES, type Mode, searchUrl } from "./search-url.ts";

const INTRODUCTIONS: Record<Mode, string> = {
  find: "Describe what you are after, and get the passages that fit best.",
  grep: "Get every line that holds a word, a number or a pattern.",
  ask: "Get an answer whose every quote has been checked against its source.",
};

export default function SearchScreen() {
  const { name } = useProject();
  const query = useSearchParams();
  const mode = (Object.keys(MODES) as Mode[]).find((mode) => mode === query.get("mode")) ?? "find";
  const q = query.get("q") ?? "";
  const [words, setWords] = useState(q);
  useEffect(() => setWords(q), [q]);
  function search(form: HTMLFormElement | null) {
    const address = searchUrl(name, { ...Object.fromEntries(new FormData(form ?? undefined)), mode });
    const isRepeat = address === location.pathname + location.search;
    void queries.resetQueries({ queryKey: projectKey(name, "search", mode, words) });
    navigate(address, { replace: isRepeat });
  }
  const option = (key: string, label: string) => (
    <label className="row small">
      <input
        type="checkbox"
        name={key}
        checked={query.has(key)}
        onChange={({ target }) => search(target.form)}
      />
      {label}
    </label>
  );
  return (
    <Page title="Search">
      <form
        className="search-form"
        onSubmit={(event) => {
          event.preventDefault();
          search(event.currentTarget);
        }}
      >
        <div className="row">
          <input
            key={mode}
            // biome-ignore lint/a11y/noAutofocus: typing here is all that the screen is for
            autoFocus
            className="grow"
            type="search"
            name="q"
            aria-label="Search for"
            placeholder="Search notes and documents"
            value={words}
            onChange={({ target }) => setWords(target.value)}
            required
          />
          <Button type="submit" variant="primary">
            {mode === "ask" ? "Ask" : "Search"}
          </Button>
        </div>
        <Tabs
          label="Kind of search"
          tabs={MODES}
          current={mode}
          hrefOf={(other) => searchUrl(name, { mode: other as Mode, q: words || undefined })}
        />
        {mode === "grep" && (
          <div className="search-options">
            {option("case", "Match case")}
            {option("regex", "Regular expression")}
          </div>
        )}
      </form>
      {!q && (
        <Empty icon={Search} title="Search inside every note and document">
          {INTRODUCTIONS[mode]}
        </Empty>
      )}
      {q && mode === "find" && <FindResults question={q} />}
      {q && mode === "grep" && (
        <GrepResults pattern={q} fixed={!query.has("regex")} ignoreCase={!query.has("case")} />
      )}
      {q && mode === "ask" && <AskResults question={q} />}
    </Page>
  );
}
