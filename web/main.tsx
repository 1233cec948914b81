import "./styles.css";
import "./ui/ui.css";
import "./ui/page.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { App } from "./app.tsx";
import { openingQuery } from "./project-context.tsx";
import { queries } from "./queries.ts";
import { ConnectionNotice } from "./shell/connection-notice.tsx";
import { FilesScreen } from "./shell/project-shell.tsx";
import { savedTheme, setTheme } from "./theme.ts";

// What the address calls for is fetched alongside the session, not after it.
const [, area, project, screen] = location.pathname.split("/");
if (area === "p" && project) void queries.prefetchQuery(openingQuery(project));
if (screen === "files") FilesScreen.preload();

setTheme(savedTheme());
createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <App />
    <ConnectionNotice />
  </QueryClientProvider>,
);
