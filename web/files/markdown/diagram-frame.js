// Runs after Mermaid in a sandbox, and answers a diagram's source with its SVG, or with null.
mermaid.initialize({ startOnLoad: false, securityLevel: "strict", htmlLabels: false, theme: "neutral" });

addEventListener("message", async ({ data, ports: [port] }) => {
  try {
    const { svg } = await mermaid.render("diagram", data);
    const root = new DOMParser().parseFromString(svg, "text/html").querySelector("svg");
    // A picture needs a size of its own.
    for (const side of ["width", "height"]) root.setAttribute(side, root.viewBox.baseVal[side]);
    port.postMessage(new XMLSerializer().serializeToString(root));
  } catch {
    port.postMessage(null);
  }
});
