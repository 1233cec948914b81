import "./settings.css";
import { Redirect } from "wouter";
import { useProject } from "../project-context.tsx";
import { Page, Tabs } from "../ui/index.ts";
import { projectUrl } from "../urls.ts";
import { Agents } from "./agents.tsx";
import { General } from "./general.tsx";
import { People } from "./people.tsx";
import { Rules } from "./rules.tsx";
import { Storage } from "./storage.tsx";
import { Webhooks } from "./webhooks.tsx";

const SECTIONS = { People, Agents, Storage, Rules, Webhooks, General };

export default function SettingsScreen({ tab = "people" }: { tab?: string }) {
  const { name, role } = useProject();
  const allowed = Object.entries(SECTIONS).filter(([label]) => label !== "Webhooks" || role === "owner");
  const [, Section] = allowed.find(([label]) => label.toLowerCase() === tab) ?? [];
  if (!Section) return <Redirect to={projectUrl(name, "/settings")} replace />;
  const tabs = Object.fromEntries(allowed.map(([label]) => [label.toLowerCase(), label]));
  return (
    <Page title="Settings">
      <Tabs
        label="Settings"
        tabs={tabs}
        current={tab}
        hrefOf={(key) => projectUrl(name, `/settings/${key}`)}
      />
      <Section />
    </Page>
  );
}
