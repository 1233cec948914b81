import { redo, undo } from "@codemirror/commands";
import type { Command } from "@codemirror/view";
import {
  Bold,
  Eye,
  Heading,
  ImagePlus,
  Italic,
  Link,
  List,
  ListOrdered,
  ListTodo,
  Redo2,
  Table,
  TextQuote,
  Undo2,
} from "lucide-react";
import { useRef } from "react";
import { Button } from "../ui/index.ts";
import { insertLink, startLinesWith, wrapWith } from "./formatting.ts";
import { insertTable } from "./live-tables.ts";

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
  ["Quote", TextQuote, startLinesWith("> ")],
  ["Table", Table, insertTable],
] as const;

interface Props {
  run(command: Command): void;
  onPictures(files: File[]): void;
  /** A table's cell takes plain words, so the tools would act somewhere else. */
  isInCell: boolean;
  isPreviewing: boolean;
  onPreview(): void;
}

/** For writing Markdown without knowing it. */
export function Toolbar({ run, onPictures, isInCell, isPreviewing, onPreview }: Props) {
  const chooser = useRef<HTMLInputElement>(null);
  return (
    <div className="toolbar formatting">
      {TOOLS.map(([label, icon, command]) => (
        <Button
          key={label}
          variant="ghost"
          icon={icon}
          aria-label={label}
          disabled={isPreviewing || (isInCell && command !== undo && command !== redo)}
          onClick={() => run(command)}
        />
      ))}
      <Button
        variant="ghost"
        icon={ImagePlus}
        aria-label="Picture"
        disabled={isPreviewing || isInCell}
        onClick={() => chooser.current?.click()}
      />
      <input
        ref={chooser}
        type="file"
        accept="image/*"
        multiple
        hidden
        onChange={({ target }) => {
          onPictures([...(target.files ?? [])]);
          target.value = "";
        }}
      />
      <span className="grow" />
      <Button variant="ghost" icon={Eye} aria-label="Preview" aria-pressed={isPreviewing} onClick={onPreview}>
        <span className="unless-narrow">Preview</span>
      </Button>
    </div>
  );
}
