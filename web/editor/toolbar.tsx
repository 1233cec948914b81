import { redo, undo } from "@codemirror/commands";
import type { Command } from "@codemirror/view";
import { Bold, Eye, Heading, Italic, Link, List, ListOrdered, ListTodo, Redo2, Undo2 } from "lucide-react";
import { Button } from "../ui/index.ts";
import { insertLink, startLinesWith, wrapWith } from "./formatting.ts";

const TOOLS = [
  ["Undo", Undo2, undo],
  ["Redo", Redo2, redo],
  ["Heading", Heading, startLinesWith("## ")],
  ["Bold", Bold, wrapWith("**")],
  ["Italic", Italic, wrapWith("*")],
  ["Link", Link, insertLink],
  ["List", List, startLinesWith("- ")],
  ["Numbered list", ListOrdered, startLinesWith("1. ")],
  ["Checklist", ListTodo, startLinesWith("- [ ] ")],
] as const;

interface Props {
  run(command: Command): void;
  isPreviewing: boolean;
  onPreview(): void;
}

/** For writing Markdown without knowing it. */
export function Toolbar({ run, isPreviewing, onPreview }: Props) {
  return (
    <div className="toolbar formatting">
      {TOOLS.map(([label, icon, command]) => (
        <Button
          key={label}
          variant="ghost"
          icon={icon}
          aria-label={label}
          disabled={isPreviewing}
          onClick={() => run(command)}
        />
      ))}
      <span className="grow" />
      <Button variant="ghost" icon={Eye} aria-label="Preview" aria-pressed={isPreviewing} onClick={onPreview}>
        <span className="unless-narrow">Preview</span>
      </Button>
    </div>
  );
}
