import { z } from "zod";
import { type ReadContext, type Reading, Unreadable } from "../reading.ts";
import { joinLines, labelled } from "../text.ts";
import { pageText, parseHtml } from "./html.ts";

/** A notebook stores a text whole, or as its lines. */
const Text = z.union([z.string(), z.array(z.string()).transform((lines) => lines.join(""))]);
const Bundle = z.record(z.string(), z.unknown());
const Cell = z.object({
  cell_type: z.string(),
  source: Text.optional(),
  input: Text.optional(),
  outputs: z.array(Bundle).optional(),
  attachments: z.record(z.string(), Bundle).optional(),
});
/** Before version 4, cells lay in worksheets. */
const Notebook = z.union([
  z.object({ cells: z.array(Cell), metadata: Bundle.optional() }),
  z.object({ worksheets: z.array(z.object({ cells: z.array(Cell) })) }).transform(({ worksheets }) => ({
    cells: worksheets.flatMap(({ cells }) => cells),
    metadata: undefined,
  })),
]);

/** A Jupyter notebook: each cell as it was typed, and then its output. */
export function readNotebook(source: string, context: ReadContext): Reading {
  const notebook = Notebook.safeParse(JSON.parse(source.replace(/^\ufeff/, ""))).data;
  if (!notebook) throw new Unreadable("failed", "The file is damaged, or is no notebook.");
  const cells = notebook.cells.map(({ cell_type: type, source, input, outputs = [], attachments = {} }) => {
    const typed = (source ?? input ?? "").replace(/(?<=data:image\/[\w+]+;base64,)[\w+/=]{100,}/g, "…");
    return joinLines([
      type === "code" && typed.trim() ? `Code:\n${typed}` : typed,
      ...Object.values(attachments).map((bundle) => pictureIn(bundle, context)),
      ...outputs.map((output) => outputText(output, context)),
    ]);
  });
  return {
    parts: [cells.filter(Boolean).join("\n\n")],
    metadata: { title: textIn(notebook.metadata ?? {}, "title") },
  };
}

function outputText(output: Record<string, unknown>, context: ReadContext): string {
  if ("ename" in output) {
    const traceback = z.array(z.string()).safeParse(output.traceback).data ?? [];
    return joinLines([labelled("Error", `${output.ename}: ${output.evalue}`), ...traceback]);
  }
  const data = Bundle.safeParse(output.data).data ?? output;
  const html = textIn(data, "text/html", "html");
  const shown = html && pageText(parseHtml(html), context);
  const json = data["application/json"] === undefined ? "" : JSON.stringify(data["application/json"]);
  const text = shown || json || textIn(data, "text/markdown", "text/latex", "text/plain", "text");
  const picture = pictureIn(data, context);
  if (!text && !picture && data !== output)
    for (const type of Object.keys(data))
      if (!type.startsWith("text/")) context.omit(`output of the type ${type}`);
  return joinLines([text.trim() && `Output:\n${text.trimEnd()}`, picture]);
}

function pictureIn(data: Record<string, unknown>, context: ReadContext): string {
  const [bitmap, svg] = [
    textIn(data, "image/png", "image/jpeg", "image/gif", "png", "jpeg"),
    textIn(data, "image/svg+xml", "svg"),
  ];
  if (svg) return context.picture({ name: "figure.svg", content: Buffer.from(svg) });
  return bitmap && context.picture({ name: "figure", content: () => Buffer.from(bitmap, "base64") });
}

function textIn(data: Record<string, unknown>, ...keys: string[]): string {
  return keys.map((key) => Text.safeParse(data[key]).data).find(Boolean) ?? "";
}
