import "./settings.css";
import { Link, Redirect } from "wouter";
import { useProject } from "../project-context.tsx";
import { Page } from "../ui/index.ts";
import { projectUrl } from "../urls.ts";
import { Agents } from "./agents.tsx";
import { People } from "./people.tsx";
import { Rules } from "./rules.tsx";
import { Storage } from "./storage.tsx";
import { Webhooks } from "./webhooks.tsx";

const TABS = { People, Agents, Storage, Rules, Webhooks };

export function SettingsScreen({ tab = "people" }: { tab?: string }) {
  const { name, role } = useProject();
  const tabs = Object.entries(TABS).filter(([label]) => label !== "Webhooks" || role === "owner");
  const [current, Tab] = tabs.find(([label]) => label.toLowerCase() === tab) ?? [];
  if (!Tab) return <Redirect to={projectUrl(name, "/settings")} replace />;
  return (
    <Page title="Settings">
      <nav className="tabs" aria-label="Settings">
        {tabs.map(([label]) => (
          <Link
            key={label}
            href={projectUrl(name, `/settings/${label.toLowerCase()}`)}
            aria-current={label === current ? "page" : undefined}
          >
            {label}
          </Link>
        ))}
      </nav>
      <Tab />
    </Page>
  );
}
