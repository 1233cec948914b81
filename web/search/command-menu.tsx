import "./search.css";
import {
  Bot,
  Box,
  FileText,
  Folder,
  Gauge,
  LayoutGrid,
  MessageCircleQuestion,
  Search,
  TextSearch,
  User,
  Users,
} from "lucide-react";
import { type KeyboardEvent, useEffect, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { splitPath } from "../../src/model/paths.ts";
import { cairn } from "../cairn.ts";
import { useSession } from "../session.tsx";
import { type Place, placesIn } from "../shell/places.ts";
import { useModal } from "../ui/dialog.tsx";
import { ErrorNote, useLoad } from "../ui/index.ts";
import { fileUrl, projectUrl } from "../urls.ts";
import { searchUrl } from "./search-url.ts";

const MAX_PLACES = 12;

/** Jumps to a file, a screen or a search by a few typed letters. */
export function CommandMenu({ project, onClose }: { project?: string; onClose(): void }) {
  const [text, setText] = useState("");
  const [picked, setPicked] = useState(0);
  const [hasEntered, setEntered] = useState(false);
  const { items, loading, error } = useItems(project, text.trim());
  const active = Math.min(picked, items.length - 1);
  function go(item?: Place) {
    setEntered(false);
    if (!item) return;
    onClose();
    navigate(item.href);
  }
  // A quick typist's Enter waits for the matches of all that was typed.
  useEffect(() => {
    if (hasEntered && !loading) go(items[active]);
  });
  useEffect(() => {
    document.getElementById(`command-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [active]);
  function onKeyDown(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (step === 0) setEntered(true);
    else if (items.length > 0) setPicked((active + step + items.length) % items.length);
  }
  return (
    <dialog {...useModal(onClose)} className="dialog command-menu" aria-label="Go to" closedby="any">
      <input
        role="combobox"
        aria-label="File or place"
        aria-expanded
        aria-controls="commands"
        aria-activedescendant={active < 0 ? undefined : `command-${active}`}
        placeholder={project ? "Go to a file, or search…" : "Go to a project…"}
        maxLength={200}
        value={text}
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          setText(target.value);
          setPicked(0);
        }}
      />
      <ErrorNote error={error} />
      <div id="commands" role="listbox" aria-label="Matches">
        {items.map((item, index) => (
          <Item key={item.href} {...item} index={index} isActive={index === active} onPick={() => go(item)} />
        ))}
      </div>
    </dialog>
  );
}

function Item({
  icon: Icon,
  label,
  detail,
  index,
  isActive,
  onPick,
}: Place & { index: number; isActive: boolean; onPick(): void }) {
  return (
    <button
      type="button"
      id={`command-${index}`}
      role="option"
      aria-selected={isActive}
      tabIndex={-1}
      className="row"
      onClick={onPick}
    >
      <Icon className="muted" />
      <span className="truncate">{label}</span>
      <span className="truncate grow muted small">{detail}</span>
    </button>
  );
}

function useItems(project: string | undefined, q: string) {
  const { projects } = useSession();
  const {
    data: files = [],
    loading,
    error,
  } = useLoad(
    async (signal): Promise<Place[]> => {
      if (!project || !q) return [];
      const { entries } = await cairn.project(project).matchNames(q, { limit: 8, signal });
      return entries.map(({ path, kind }) => {
        const [detail, label] = splitPath(path);
        return { label, detail, icon: kind === "folder" ? Folder : FileText, href: fileUrl(project, path) };
      });
    },
    [project, q],
  );
  const places: Place[] = [
    ...(project ? [...placesIn(project), ...settingsOf(project)] : []),
    { label: "All projects", icon: LayoutGrid, href: "/projects" },
    { label: "Account", icon: User, href: "/account" },
    ...projects
      .filter(({ name }) => name !== project)
      .map(({ name }) => ({ label: name, detail: "Project", icon: Box, href: projectUrl(name) })),
  ];
  const matching = places.filter(({ label }) => ` ${label}`.toLowerCase().includes(` ${q.toLowerCase()}`));
  const items = [
    ...matching.slice(0, MAX_PLACES),
    ...files,
    ...(project && q ? searchesFor(project, q) : []),
  ];
  return { items, loading, error };
}

function settingsOf(project: string): Place[] {
  return [
    { label: "People", icon: Users },
    { label: "Agents", icon: Bot },
    { label: "Storage", icon: Gauge },
  ].map((tab) => ({
    ...tab,
    detail: "Settings",
    href: projectUrl(project, `/settings/${tab.label.toLowerCase()}`),
  }));
}

function searchesFor(project: string, q: string): Place[] {
  return [
    { label: `Search for “${q}”`, icon: Search, href: searchUrl(project, { mode: "find", q }) },
    { label: `Find the exact text “${q}”`, icon: TextSearch, href: searchUrl(project, { mode: "grep", q }) },
    { label: `Ask “${q}”`, icon: MessageCircleQuestion, href: searchUrl(project, { mode: "ask", q }) },
  ];
}
