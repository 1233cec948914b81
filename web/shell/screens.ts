import { Activity, Folder, type LucideIcon, Search, Settings, Stamp } from "lucide-react";
import { projectUrl } from "../urls.ts";

export interface Screen {
  label: string;
  icon: LucideIcon;
  href: string;
  detail?: string;
  /** How much waits there. */
  count?: number;
}

export function screensIn(project: string, hasProposals: boolean): Screen[] {
  return [
    { label: "Activity", icon: Activity, href: projectUrl(project) },
    { label: "Files", icon: Folder, href: projectUrl(project, "/files") },
    { label: "Search", icon: Search, href: projectUrl(project, "/search") },
    { label: "Settings", icon: Settings, href: projectUrl(project, "/settings") },
    ...(hasProposals ? [{ label: "Proposals", icon: Stamp, href: projectUrl(project, "/proposals") }] : []),
  ];
}
