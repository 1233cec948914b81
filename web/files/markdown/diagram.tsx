import { useQuery } from "@tanstack/react-query";
import pLimit from "p-limit";
import { ONCE } from "../../queries.ts";

/** `scripts/build-diagrams.js` builds the page that draws, and fills this in. */
declare const DIAGRAM_PAGE: string;

const TIMEOUT_MS = 30_000;
const inTurn = pLimit(1);
let frame: Promise<Window> | undefined;

/** A Mermaid diagram, as a picture. Until it is drawn, and if it cannot be, its source shows. */
export default function Diagram({ source }: { source: string }) {
  const { data: svg } = useQuery({
    ...ONCE,
    queryKey: ["diagram", source],
    queryFn: () => inTurn(draw, source),
  });
  if (!svg) return <pre>{source}</pre>;
  function show(image: HTMLImageElement) {
    image.src = URL.createObjectURL(new Blob([svg as string], { type: "image/svg+xml" }));
    // Once its address is gone, nobody can open it as a page of this site.
    image.onload = () => URL.revokeObjectURL(image.src);
  }
  return <img className="diagram" alt={source} ref={(image) => void (image && !image.src && show(image))} />;
}

/** Mermaid needs a page with inline styles, so it gets a sandbox that has no access to this one. */
async function draw(source: string): Promise<string | null> {
  frame ??= new Promise((resolve) => {
    const element = Object.assign(document.createElement("iframe"), {
      className: "diagram-frame",
      inert: true,
    });
    Object.assign(element, { sandbox: "allow-scripts", title: "Diagrams", src: DIAGRAM_PAGE });
    element.onload = () => resolve(element.contentWindow as Window);
    document.body.append(element);
  });
  const { port1, port2 } = new MessageChannel();
  (await frame).postMessage(source, "*", [port2]);
  return new Promise((resolve) => {
    port1.onmessage = ({ data }) => resolve(data);
    setTimeout(resolve, TIMEOUT_MS, null);
  });
}
