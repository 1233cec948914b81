import "./styles.css";
import "./ui/ui.css";
import "./ui/page.css";
import { createRoot } from "react-dom/client";
import { App } from "./app.tsx";
import { PreloadedProject, preloadProject } from "./project-context.tsx";
import { FilesScreen } from "./shell/project-shell.tsx";
import { savedTheme, setTheme } from "./theme.ts";

// What the address calls for is fetched alongside the session, not after it.
const [, area, project, screen] = location.pathname.split("/");
const preloaded = area === "p" && project ? preloadProject(project) : undefined;
if (screen === "files") FilesScreen.preload();

setTheme(savedTheme());
createRoot(document.getElementById("root") as HTMLElement).render(
  <PreloadedProject value={preloaded}>
    <App />
  </PreloadedProject>,
);
