import { Bot, type LucideIcon, Upload, Users } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useProject } from "../project-context.tsx";
import { InviteButton } from "../settings/invite.tsx";
import { Page } from "../ui/index.ts";
import { fileUrl } from "../urls.ts";

/** The steps of an empty project. `connect` is the button that connects an agent. */
export function FirstSteps({ connect }: { connect: ReactNode }) {
  const { name, title = name, role, mayWrite } = useProject();
  if (!mayWrite)
    return <Page title="Nothing here yet" lead="Changes appear here as soon as someone adds a file." />;
  return (
    <Page
      title={`Welcome to ${title}`}
      lead="Whatever people and agents change will appear here as it happens, and can be undone."
    >
      <ol className="card rows steps">
        <Step
          icon={Upload}
          title="Add your files"
          text="Notes, PDFs, spreadsheets or whole folders. Documents become text that agents can search."
        >
          <Link href={fileUrl(name, "")} className="button primary">
            Add files
          </Link>
        </Step>
        <Step
          icon={Bot}
          title="Connect an agent"
          text="Paste one line where it runs. It works under its own name."
        >
          {connect}
        </Step>
        {role === "owner" && (
          <Step
            icon={Users}
            title="Bring in your team"
            text="Send a link that works once, to read or to edit."
          >
            <InviteButton />
          </Step>
        )}
      </ol>
    </Page>
  );
}

function Step({
  icon: Icon,
  title,
  text,
  children,
}: {
  icon: LucideIcon;
  title: string;
  text: string;
  children: ReactNode;
}) {
  return (
    <li>
      <Icon />
      <div className="grow">
        <h2>{title}</h2>
        <p className="muted">{text}</p>
      </div>
      {children}
    </li>
  );
}
