import "./shell.css";
import { useQuery } from "@tanstack/react-query";
import { Box, Command, Inbox, LayoutGrid } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { Link, useLocation } from "wouter";
import { cairn } from "../cairn.ts";
import { useInbox } from "../inbox/use-inbox.ts";
import logo from "../logo.svg";
import { titleOf } from "../projects/names.tsx";
import { projectKey } from "../queries.ts";
import { CommandMenu } from "../search/command-menu.tsx";
import { useSession } from "../session.tsx";
import { Avatar, useShortcut, useTitleCount } from "../ui/index.ts";
import { inboxUrl, projectUrl } from "../urls.ts";
import { CrashGuard } from "./crash-guard.tsx";
import { useKeptScroll } from "./going-back.ts";
import { type Screen, screensIn } from "./screens.ts";

const LISTED_PROJECTS = 8;
const SHORTCUT = /Mac|iP/.test(navigator.platform) ? "⌘K" : "Ctrl K";

/** The frame around every screen of someone who is signed in. */
export function Shell({ project, children }: { project?: string; children: ReactNode }) {
  const [isMenuOpen, setMenuOpen] = useState(false);
  const [location] = useLocation();
  const main = useRef<HTMLElement>(null);
  useShortcut("k", () => setMenuOpen((isOpen) => !isOpen));
  useKeptScroll(main);
  return (
    <div className="shell">
      <button type="button" className="skip button" onClick={() => main.current?.focus()}>
        Skip to content
      </button>
      <Sidebar project={project} onMenu={() => setMenuOpen(true)} />
      <main ref={main} tabIndex={-1}>
        <CrashGuard place={location}>{children}</CrashGuard>
      </main>
      {isMenuOpen && <CommandMenu project={project} onClose={() => setMenuOpen(false)} />}
    </div>
  );
}

function Sidebar({ project, onMenu }: { project?: string; onMenu(): void }) {
  const { person, projects } = useSession();
  const [location] = useLocation();
  const all = { label: "All projects", icon: LayoutGrid, href: "/projects" };
  const { data: hasProposals = false } = useQuery({
    queryKey: projectKey(project ?? "", "proposal", "any"),
    queryFn: async () =>
      (await cairn.project(project ?? "").proposals({ status: "all", limit: 1 })).proposals.length > 0,
    enabled: project !== undefined,
    placeholderData: undefined,
  });
  const count = useInbox(0).data?.count ?? 0;
  useTitleCount(count);
  const inbox = { label: "Inbox", icon: Inbox, href: inboxUrl(project), count };
  // What a project does not use stays out of sight, and comes last so that nothing moves when it appears.
  const places: Screen[] = [
    ...(project ? screensIn(project, hasProposals) : [all]),
    ...(count > 0 || hasProposals || location === inbox.href ? [inbox] : []),
  ];
  const current = places.findLast(({ href }) => location.startsWith(href));
  const others = projects.filter(({ name }) => name !== project).slice(0, LISTED_PROJECTS);
  return (
    <nav className="sidebar" aria-label="Main">
      <Link href="/projects" className="nav-item brand" title="All projects">
        <img src={logo} alt="" width={22} height={22} />
        <strong className="truncate">
          {titleOf(projects.find(({ name }) => name === project) ?? { name: "Cairn" })}
        </strong>
      </Link>
      <button type="button" className="nav-item jump" onClick={onMenu}>
        <Command />
        <span className="grow">Go to…</span>
        <kbd>{SHORTCUT}</kbd>
      </button>
      {places.map((place) => (
        <NavItem key={place.href} {...place} isCurrent={place === current} />
      ))}
      <div className="other-projects">
        {(project || others.length > 0) && <p>Projects</p>}
        {others.map(({ name, title }) => (
          <NavItem key={name} label={title ?? name} icon={Box} href={projectUrl(name)} />
        ))}
        {project && <NavItem {...all} />}
      </div>
      <Link href="/account" className="nav-item" aria-current={location === "/account" ? "page" : undefined}>
        <Avatar actor={{ name: person?.name ?? "", kind: "person" }} size={20} />
        <span className="truncate">{person?.name}</span>
      </Link>
    </nav>
  );
}

function NavItem({ label, icon: Icon, href, count, isCurrent }: Screen & { isCurrent?: boolean }) {
  return (
    <Link href={href} className="nav-item" aria-current={isCurrent ? "page" : undefined}>
      <Icon />
      <span className="truncate">{label}</span>
      {Boolean(count) && <span className="count">{Number(count) > 99 ? "99+" : count}</span>}
    </Link>
  );
}
