import type { ReadContext } from "../reading.ts";
import { type Style, tickBox } from "./marks.ts";
import { finishEquation, fraction, root, scripts } from "./math.ts";
import { symbolAt } from "./symbols.ts";
import type { Position, Writer } from "./writer.ts";

/** A tick box's or a drop-down list's state. `value` is 1 for a tick, or the index of the chosen entry. */
export interface FormState {
  value: number;
  entries: string[];
}

interface Field {
  code: string;
  form?: FormState;
  /** Where its result starts, once the code has ended. */
  result?: Position;
}

const RUBY = /\\o(?:\\a\w)?\s*\(\\s\\up\s*\d+\((.*?)\)[,;](.*)\)/s;

/** Word's fields, as DOCX, DOC and RTF all have them: a code, then perhaps the result that it last gave. */
export class Fields {
  private readonly open: Field[] = [];
  private autoNumber = 0;

  constructor(private readonly context: ReadContext) {}

  /** The innermost open field. */
  get current(): Field | undefined {
    return this.open.at(-1);
  }

  begin(code = "", form?: FormState): void {
    this.open.push({ code, form });
  }

  /** Takes text that lies in a field's code, and says whether it did. */
  takes(text: string): boolean {
    const field = this.open.findLast(({ result }) => !result);
    if (field) field.code += text;
    return field !== undefined;
  }

  separate(out: Writer): void {
    if (this.current) this.current.result = out.position();
  }

  /** Writes what the field shows beyond its stored result. */
  end(out: Writer, style: Style): void {
    const field = this.open.pop();
    if (!field || this.takes("")) return;
    const [, name = "", rest = ""] = /^\s*(\w+)\s*(.*)$/s.exec(field.code) ?? [];
    const { result, form } = field;
    const hasResult = result?.runs.slice(result.index).some((run) => run.text.trim());
    const [, reading = "", base] = RUBY.exec(rest) ?? [];
    if (name.toUpperCase() === "HYPERLINK") out.link(addressIn(rest), result);
    else if (base && !hasResult) out.ruby(base, reading, style);
    else if (!hasResult)
      out.write(this.shownBy(name.toUpperCase(), rest, form), { ...style, font: undefined });
  }

  /** The fields that store no result. */
  private shownBy(name: string, rest: string, form?: FormState): string {
    switch (name) {
      case "FORMCHECKBOX":
        return tickBox(form?.value === 1);
      case "FORMDROPDOWN":
        return form?.entries[form.value] ?? "";
      case "SYMBOL":
        return symbolAt(Number(/\w+/.exec(rest)?.[0]) || 32, /\\f\s*"([^"]+)"/.exec(rest)?.[1]);
      case "MACROBUTTON":
      case "GOTOBUTTON":
        return rest.replace(/^\S+\s*/, "");
      case "AUTONUM":
      case "AUTONUMLGL":
        return `${++this.autoNumber}.`;
      case "EQ":
        return fieldEquation(rest);
      default:
        if (name === "AUTONUMOUT" || name === "LISTNUM") this.context.omit("list numbers made by fields");
        return "";
    }
  }
}

/** A link within the document has none. */
function addressIn(code: string): string | undefined {
  const place = /\\l\s+"([^"]*)"/.exec(code)?.[1];
  const [, quoted, bare] =
    /"([^"]*)"|([^\s"]+)/.exec(code.replace(/\\[lot]\s+"[^"]*"|(?<!\S)\\[a-z](?!\S)|\\\*\s*\w+/g, "")) ?? [];
  const address = (quoted ?? bare)?.replaceAll("\\\\", "\\");
  return address && !address.startsWith("#") ? address + (place ? `#${place}` : "") : undefined;
}

/** An equation of Word's oldest kind, such as `\f(1,2)`. The innermost switches are replaced first. */
function fieldEquation(code: string): string {
  const innermost = /\\([a-z])((?:\s*\\[a-z]{2}\s*-?\d*(?:\\\W)?)*)\s*\(([^()]*)\)/i;
  let text = code.replace(/\\\*\s*(?:"[^"]*"|\w+)/g, "").slice(0, 2000);
  for (let match = innermost.exec(text); match; match = innermost.exec(text)) {
    const [whole, kind = "", options = "", inner = ""] = match;
    const parts = inner.split(/[,;]/);
    const [first = "", second = ""] = parts;
    const spelt: Record<string, string> = {
      f: fraction(first, second),
      r: second ? root(second, first) : root(first),
      s: /do/i.test(options) ? scripts("", first) : scripts("", second, first),
      i:
        scripts(/su/i.test(options) ? "∑" : /pr/i.test(options) ? "∏" : "∫", first, second) +
        (parts[2] ?? ""),
      b: `(${inner})`,
    };
    // Wide brackets stand in for finished ones, which the next switch must not take for its own.
    const done = (spelt[kind.toLowerCase()] ?? parts.join(" ")).replaceAll("(", "（").replaceAll(")", "）");
    text = text.replace(whole, () => done);
  }
  return finishEquation(text.replaceAll("（", "(").replaceAll("）", ")"));
}
