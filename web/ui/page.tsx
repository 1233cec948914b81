import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { useTitle } from "./title.ts";

interface Props {
  title: string;
  lead?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

/** A screen of one column. */
export function Page({ title, lead, actions, children }: Props) {
  useTitle(title);
  return (
    <div className="page">
      <Heading lead={lead} actions={actions}>
        <h1>{title}</h1>
      </Heading>
      {children}
    </div>
  );
}

export function Section({ title, lead, actions, children }: Props) {
  return (
    <section className="section">
      <Heading lead={lead} actions={actions}>
        <h2>{title}</h2>
      </Heading>
      {children}
    </section>
  );
}

function Heading({ lead, actions, children }: Omit<Props, "title">) {
  return (
    <div className="heading">
      <div className="grow">
        {children}
        {lead && <div className="muted">{lead}</div>}
      </div>
      {actions}
    </div>
  );
}

export function Empty({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}) {
  return (
    <div className="empty card">
      <Icon />
      <strong>{title}</strong>
      {children && <div className="muted">{children}</div>}
    </div>
  );
}
