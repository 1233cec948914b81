// biome-ignore-all lint/suspicious/noArrayIndexKey: parts of a page have no identity but their place

import { createElement, Fragment, memo, type ReactNode } from "react";
import { Link } from "wouter";
import type { Citation } from "../../../src/knowledge/pages/marks.ts";
import { onDemand } from "../../ui/index.ts";
import { CitationLink, MarkdownImage, MarkdownLink, WikiLink } from "./marks.tsx";
import { markOf, type Node, slugOf, textOf } from "./parse.ts";

const CALLOUT = /^\[!([\w-]+)\]([+-]?) */;

const Diagram = onDemand(() => import("./diagram.tsx"));
const Maths = onDemand(() => import("./maths.tsx"));

/** Elements are made from tokens, and never from HTML. The parser alone chooses their tags. */
export const Blocks = memo(({ nodes }: { nodes: Node[] }) => renderAll(nodes));

function renderAll(nodes: Node[]): ReactNode {
  return nodes.map((node, index) => <Fragment key={index}>{render(node)}</Fragment>);
}

function render(node: Node): ReactNode {
  const { token, children } = node;
  const attribute = (name: string) => `${token.attrGet(name) ?? ""}`;
  const line = lineOf(node);
  switch (token.type) {
    case "text":
      return token.content;
    // As in the editor and in Obsidian, a line ends where it was ended.
    case "softbreak":
    case "hardbreak":
      return (
        <>
          <br />
          {"\n"}
        </>
      );
    case "inline":
      return renderAll(children);
    case "code_inline":
      return <code>{token.content}</code>;
    case "maths":
      return <Maths tex={token.content} isBlock={token.block} />;
    case "footnote_ref":
      return (
        <sup>
          <Link href={`#note-${noteOf(node)}`}>{noteOf(node)}</Link>
        </sup>
      );
    case "footnote_block_open":
      return <ol className="footnotes">{renderAll(children)}</ol>;
    case "footnote_open":
      return <li data-heading={`note-${noteOf(node)}`}>{renderAll(children)}</li>;
    case "footnote_anchor":
      return null;
    case "blockquote_open":
      return renderQuote(node);
    case "fence":
      if (token.info.trim() === "mermaid") return <Diagram source={token.content} />;
      if (token.info.trim() === "math") return <Maths tex={token.content} isBlock />;
      return renderCode(node);
    case "code_block":
      return renderCode(node);
    case "task_box":
      return <span role="img" aria-label={token.info ? "Done" : "To do"} data-done={Boolean(token.info)} />;
    case "wiki_link":
      return <WikiLink mark={markOf(token)} />;
    case "citation":
      return <CitationLink mark={markOf<Citation>(token)} />;
    case "link_open":
      return <MarkdownLink address={attribute("href")}>{renderAll(children)}</MarkdownLink>;
    case "image":
      return <MarkdownImage address={attribute("src")} alt={textOf(node)} />;
    case "heading_open":
      return createElement(
        token.tag,
        { "data-line": line, "data-heading": slugOf(textOf(node)) },
        renderAll(children),
      );
    case "list_item_open":
      return (
        <li
          className={isTask(node) ? "task" : undefined}
          value={attribute("value") || undefined}
          data-line={line}
        >
          {renderAll(children)}
        </li>
      );
    default: {
      if (token.hidden) return renderAll(children);
      const style = { textAlign: attribute("style").split(":")[1] };
      return createElement(
        token.tag,
        { style, className: token.attrGet("class"), "data-line": line },
        token.nesting === 0 ? undefined : renderAll(children),
      );
    }
  }
}

/** The line of the source on which a block's text starts. */
function lineOf({ token }: Node): number | undefined {
  return token.map ? token.map[0] + (token.type === "fence" ? 2 : 1) : undefined;
}

function noteOf({ token }: Node): number {
  return Number(token.meta?.id) + 1;
}

/** A quote that starts with `[!kind]` is a callout, and the rest of that line is its title. A sign makes it fold. */
function renderQuote({ children }: Node): ReactNode {
  const [paragraph, ...blocks] = children;
  const [first, ...inline] = paragraph?.children[0]?.children ?? [];
  const [mark, kind = "", fold] = (first?.token.type === "text" && CALLOUT.exec(first.token.content)) || [];
  if (!paragraph || !first || !mark) return <blockquote>{renderAll(children)}</blockquote>;
  const end = inline.findIndex(({ token }) => token.type.endsWith("break"));
  const [title, rest] = end === -1 ? [inline, []] : [inline.slice(0, end), inline.slice(end + 1)];
  const [Box, Title] = fold ? (["details", "summary"] as const) : (["div", "div"] as const);
  return (
    <Box
      className="callout"
      data-kind={kind.toLowerCase()}
      data-line={lineOf(paragraph)}
      {...(fold === "+" && { open: true })}
    >
      <Title className="callout-title">
        {first.token.content.slice(mark.length) || (title.length === 0 && kind.toLowerCase())}
        {renderAll(title)}
      </Title>
      {rest.length > 0 && (
        <p>
          {"\n"}
          {renderAll(rest)}
        </p>
      )}
      {renderAll(blocks)}
    </Box>
  );
}

/** Only in a diff does code have parts. */
function renderCode(node: Node): ReactNode {
  return (
    <pre data-line={lineOf(node)}>
      {node.children.length > 0 ? renderAll(node.children) : node.token.content}
    </pre>
  );
}

function isTask({ children: [first] }: Node): boolean {
  return (
    first !== undefined &&
    !first.token.type.endsWith("list_open") &&
    (first.token.type === "task_box" || isTask(first))
  );
}
