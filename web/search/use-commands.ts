import { useQuery } from "@tanstack/react-query";
import {
  Bot,
  Box,
  FileText,
  Folder,
  Gauge,
  Inbox,
  LayoutGrid,
  MessageCircleQuestion,
  Scale,
  Search,
  SlidersHorizontal,
  Tag,
  TextSearch,
  User,
  Users,
  Webhook,
} from "lucide-react";
import type { Role } from "../../src/client/browser.ts";
import { splitPath } from "../../src/model/paths.ts";
import { cairn } from "../cairn.ts";
import { useSession } from "../session.tsx";
import { type Screen, screensIn } from "../shell/screens.ts";
import { fileUrl, inboxUrl, projectUrl } from "../urls.ts";
import { searchUrl } from "./search-url.ts";

const MAX_PLACES = 12;

/** The screens, projects and files that match what is typed, then searches for it. */
export function useCommands(project: string | undefined, q: string) {
  const { projects } = useSession();
  const {
    data: files = [],
    isPending,
    isPlaceholderData,
    error,
  } = useQuery({
    queryKey: ["names", project, q],
    async queryFn({ signal }): Promise<Screen[]> {
      if (!project || !q) return [];
      const { entries } = await cairn.project(project).matchNames(q, { limit: 8, signal });
      return entries.map(({ path, kind }) => {
        const [detail, label] = splitPath(path);
        return { label, detail, icon: kind === "folder" ? Folder : FileText, href: fileUrl(project, path) };
      });
    },
  });
  const role = projects.find(({ name }) => name === project)?.role;
  const places: Screen[] = [
    ...(project
      ? [
          ...screensIn(project, true),
          { label: "Labels", icon: Tag, href: projectUrl(project, "/labels") },
          ...settingsOf(project, role),
        ]
      : []),
    { label: "Inbox", icon: Inbox, href: inboxUrl(project) },
    { label: "All projects", icon: LayoutGrid, href: "/projects" },
    { label: "Account", icon: User, href: "/account" },
    ...projects
      .filter(({ name }) => name !== project)
      .map(({ name, title }) => ({
        label: title ?? name,
        detail: "Project",
        icon: Box,
        href: projectUrl(name),
      })),
  ];
  const matching = places.filter(({ label }) => ` ${label}`.toLowerCase().includes(` ${q.toLowerCase()}`));
  const items = [
    ...matching.slice(0, MAX_PLACES),
    ...files,
    ...(project && q ? searchesFor(project, q) : []),
  ];
  return { items, loading: isPending || isPlaceholderData, error };
}

function settingsOf(project: string, role?: Role): Screen[] {
  return [
    { label: "People", icon: Users },
    { label: "Agents", icon: Bot },
    { label: "Storage", icon: Gauge },
    { label: "Rules", icon: Scale },
    ...(role === "owner" ? [{ label: "Webhooks", icon: Webhook }] : []),
    { label: "General", icon: SlidersHorizontal },
  ].map((tab) => ({
    ...tab,
    detail: "Settings",
    href: projectUrl(project, `/settings/${tab.label.toLowerCase()}`),
  }));
}

function searchesFor(project: string, q: string): Screen[] {
  return [
    { label: `Search for “${q}”`, icon: Search, href: searchUrl(project, { mode: "find", q }) },
    { label: `Find the exact text “${q}”`, icon: TextSearch, href: searchUrl(project, { mode: "grep", q }) },
    { label: `Ask “${q}”`, icon: MessageCircleQuestion, href: searchUrl(project, { mode: "ask", q }) },
  ];
}
