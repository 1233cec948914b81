import "./markdown.css";
import { FileText } from "lucide-react";
import { startTransition, useEffect, useMemo, useRef, useState } from "react";
import { Link } from "wouter";
import { useLocationProperty } from "wouter/use-browser-location";
import { bodyStartOf } from "../../../src/knowledge/pages/front-matter-fences.ts";
import { usePageComments } from "../../comments/use-page-comments.ts";
import { useText } from "../../read-file.ts";
import { onDemand } from "../../ui/index.ts";
import { useFiles } from "../files-context.ts";
import { Scroller } from "../scroller.tsx";
import type { ViewProps } from "../views/view-props.ts";
import { Waiting } from "../waiting.tsx";
import { Blocks } from "./blocks.tsx";
import { type Page, PageContext } from "./marks.tsx";
import { frontMatterOf, parseMarkdown, slugOf } from "./parse.ts";
import { useBacklinks, useLinks } from "./use-links.ts";

const FrontMatter = onDemand(() => import("./front-matter.tsx"));

const BLOCKS_AT_ONCE = 200;

export function MarkdownView({ file: { path }, seq }: ViewProps) {
  const { data, error } = useText(path, seq);
  return data ? <Article path={path} text={data.text} /> : <Waiting error={error} />;
}

export function Article({ path, text }: { path: string; text: string }) {
  const { front, parts, links } = useMemo(() => {
    const bodyStart = bodyStartOf(text);
    // Empty lines stand in for the front matter, so that each block knows its line in the file.
    const { blocks, links } = parseMarkdown(
      text.slice(0, bodyStart).replace(/[^\r\n]/g, "") + text.slice(bodyStart),
    );
    const parts = Array.from({ length: Math.ceil(blocks.length / BLOCKS_AT_ONCE) }, (_, index) =>
      blocks.slice(index * BLOCKS_AT_ONCE, (index + 1) * BLOCKS_AT_ONCE),
    );
    return { front: frontMatterOf(text), parts, links };
  }, [text]);
  // A long page is drawn a part at a time, so that it can be read and left meanwhile.
  const [drawn, setDrawn] = useState(1);
  useEffect(() => {
    if (drawn < parts.length) startTransition(() => setDrawn(drawn + 1));
  }, [drawn, parts]);
  const page = useLinks(path, links, useFiles().at);
  const article = useHeadingInView(drawn >= parts.length);
  usePageComments(
    article,
    useMemo(() => ({ parts, drawn, page }), [parts, drawn, page]),
  );
  return (
    <Scroller label="Page">
      <PageContext value={page}>
        <article ref={article} className="markdown">
          {front && <FrontMatter source={front} hasHeading={parts[0]?.[0]?.token.tag === "h1"} />}
          {parts.slice(0, drawn).map((nodes) => (
            <Blocks key={nodes[0]?.token.map?.[0]} nodes={nodes} />
          ))}
        </article>
      </PageContext>
      <Backlinks page={page} />
    </Scroller>
  );
}

function useHeadingInView(isDrawn: boolean) {
  const article = useRef<HTMLElement>(null);
  const hash = useLocationProperty(() => location.hash);
  useEffect(() => {
    if (!hash || !isDrawn) return;
    const headings = [...(article.current?.querySelectorAll<HTMLElement>("[data-heading]") ?? [])];
    // Obsidian's links hold a heading's own words, in place of its slug.
    const slug = slugOf(new URLSearchParams(`heading=${hash}`).get("heading") ?? "");
    headings.find(({ dataset }) => dataset.heading === slug)?.scrollIntoView();
  }, [hash, isDrawn]);
  return article;
}

function Backlinks({ page }: { page: Page }) {
  const pages = useBacklinks(page);
  const { urlOf } = useFiles();
  if (pages.length === 0) return null;
  return (
    <nav className="backlinks" aria-label="Linked from">
      <h2 className="muted small">Linked from</h2>
      {pages.map(({ path, title }) => (
        <Link key={path} className="row" href={urlOf(path)}>
          <FileText />
          <bdi className="truncate">{title || path}</bdi>
        </Link>
      ))}
    </nav>
  );
}
