import { parseXml, type XmlElement } from "../xml.ts";
import { isOn, type Look, prefixed } from "./look.ts";
import { EMU_PER_POINT, fillLook, lineLook } from "./shape-format.ts";
import { TextFormat } from "./text-format.ts";
import { FILLS, fillIn, type Theme } from "./theme.ts";

const ACCENTS = 6;
const DRAWN_AS_LINES = /^c:(line|scatter|radar|stock)Chart$/;
const EXTRAS = /^c:(trendline|errBars|dTable|upDownBars|dropLines|serLines|dispUnits|userShapes)$/;
const SOLID_EXTRAS = /^c:(view3D|floor|sideWall|backWall|shape)$/;
const NO_FILL: Look = { colour: "none" };
const THINNEST_LINE = parseXml('<a:lnRef idx="1"/>');
const AXIS_COLOUR = parseXml(
  '<a:solidFill><a:schemeClr val="tx1"><a:tint val="75000"/></a:schemeClr></a:solidFill>',
);

/** Plain settings, with what holds where a chart leaves one out. */
const PLOT = { gapWidth: "150", overlap: "0", firstSliceAng: "0" };
const AXIS = { delete: "0", majorUnit: "", minorUnit: "" };
const SHOWN_AXIS = {
  majorTickMark: "out",
  minorTickMark: "none",
  tickLblPos: "nextTo",
  crosses: "autoZero",
  crossesAt: "",
};
const SCALE = { orientation: "minMax", logBase: "", min: "", max: "" };
const LABELS = { showVal: "0", showCatName: "0", showSerName: "0", showLegendKey: "0" };

/** How a chart is drawn, with automatic formats worked out, since LibreOffice writes those down. */
export class ChartFormat {
  readonly #space: XmlElement;
  readonly #theme: Theme;

  constructor(space: XmlElement, theme: Theme) {
    this.#space = space;
    this.#theme = theme;
  }

  /** All but the chart's own title and its legend. `usual` holds the `c:spPr` of a chart that has none. */
  plot(usual?: XmlElement): Look {
    const area = this.#space.child("c:chart", "c:plotArea");
    const named = (ending: string) => area?.children.filter(({ name }) => name.endsWith(ending)) ?? [];
    const axes = named("Ax").toSorted((a, b) => Number(a.name === "c:valAx") - Number(b.name === "c:valAx"));
    return Object.assign(
      prefixed("background", this.#drawn(this.#space.child("c:spPr") ? this.#space : usual)),
      prefixed("plot area", { ...this.#drawn(area), ...placeOf(area) }),
      { extras: this.#extras() },
      ...named("Chart").map((plot, at) => prefixed(`plot ${at + 1}`, settings(plot, PLOT))),
      ...axes.map((axis, at) => prefixed(`axis ${at + 1}`, this.#axis(axis))),
      ...(area?.descendants("c:ser") ?? []).map((each, at) =>
        prefixed(`series ${at + 1}`, this.#series(each)),
      ),
    );
  }

  /** A title or a legend. */
  caption(holder: XmlElement | undefined): Look {
    if (!holder) return {};
    return { ...this.#font(holder), ...prefixed("box", this.#drawn(holder)), ...placeOf(holder) };
  }

  /** Parts whose format is not understood count by their XML, so any change in them is taken for an edit. */
  #extras(): string {
    const all = this.#space.descendants();
    const isSolid = all.some(({ name }) => name.endsWith("3DChart"));
    return all
      .filter(({ name }) => EXTRAS.test(name) || (isSolid && SOLID_EXTRAS.test(name)))
      .map(({ source }) => source)
      .join("");
  }

  #axis(axis: XmlElement): Look {
    const usual = this.#automaticLine(this.#theme.colour(AXIS_COLOUR), 1);
    const grid = (name: string) => (axis.child(name) ? this.#line(axis.child(name), usual) : NO_FILL);
    const look = {
      ...settings(axis, AXIS),
      ...settings(axis.child("c:scaling"), SCALE),
      ...prefixed("grid", grid("c:majorGridlines")),
      "minor grid": !!axis.child("c:minorGridlines"),
      ...prefixed("title", this.caption(axis.child("c:title"))),
    };
    // LibreOffice turns the spokes of a radar chart round at each save.
    if (axis.name === "c:catAx" && axis.parent?.child("c:radarChart"))
      return { ...look, orientation: undefined, ...this.#font(axis) };
    if (isOn(setting(axis, "c:delete"))) return look;
    return {
      ...look,
      ...settings(axis, SHOWN_AXIS),
      ...this.#font(axis),
      ...prefixed("line", this.#line(axis, usual)),
      numbers: axis.name === "c:valAx" ? numberFormatOf(axis) : undefined,
    };
  }

  #series(series: XmlElement): Look {
    const plot = series.parent as XmlElement;
    const accent = (at: number) => `#${this.#theme.themeColour(`accent${(at % ACCENTS) + 1}`)}`;
    const colour = accent(Number(setting(series, "c:idx")));
    const labels = series.child("c:dLbls") ?? plot.child("c:dLbls");
    const ofLabels = this.#labels(labels, plot);
    const look = {
      ...prefixed("labels", ofLabels),
      explosion: setting(series, "c:explosion") ?? "0",
    };
    const isLine = DRAWN_AS_LINES.test(plot.name);
    const style = Number(this.#space.descendants("c:style")[0]?.attributes.val ?? 2);
    const weight = style <= 8 ? 3 : style > 24 && style <= 32 ? 7 : 5;
    const isVaried = /pie|doughnut/i.test(plot.name);
    const whole = (usual: string) =>
      isLine
        ? prefixed("line", this.#line(series, this.#automaticLine(usual, weight)))
        : this.#drawn(series, { colour: usual, transparency: 0 });
    if (isLine) {
      const marker = series.child("c:marker");
      const symbol = setting(marker, "c:symbol") ?? "auto";
      const size = symbol === "none" ? undefined : setting(marker, "c:size");
      Object.assign(look, { smooth: setting(series, "c:smooth"), marker: symbol, "marker width": size });
      if (symbol !== "none" && symbol !== "auto")
        Object.assign(look, {
          "marker colour":
            this.#theme.colour(fillIn(marker?.child("c:spPr"))) ?? whole(colour)["line colour"],
        });
    }
    // A point is listed only where it differs from its series, since LibreOffice lists every slice of a pie.
    const byIndex = (holder: XmlElement | undefined, name: string) =>
      new Map(holder?.childrenNamed(name).map((each) => [Number(setting(each, "c:idx")), each]));
    const [points, pointLabels] = [byIndex(series, "c:dPt"), byIndex(labels, "c:dLbl")];
    const values = (series.child("c:val") ?? series.child("c:yVal"))?.descendants("c:pt") ?? [];
    const own = whole(colour);
    const ofPoints = values.map(({ attributes }) => {
      const at = Number(attributes.idx);
      const [point, label] = [points.get(at), pointLabels.get(at)];
      const usual = isVaried ? whole(accent(at)) : own;
      const fill = fillIn(point?.child("c:spPr"));
      return prefixed(`point ${at + 1}`, {
        ...(fill
          ? fillLook(fill, this.#theme)
          : { colour: usual.colour ?? [usual["line colour"] ?? colour, colour].flat() }),
        "line colour": this.#theme.colour(fillIn(point?.child("c:spPr", "a:ln"))) ?? usual["line colour"],
        ...prefixed("label", label ? this.#labels(label, plot) : ofLabels),
        explosion: setting(point, "c:explosion") ?? look.explosion,
      });
    });
    return { ...look, ...(!isVaried && own), ...Object.fromEntries(ofPoints.flatMap(Object.entries)) };
  }

  #labels(labels: XmlElement | undefined, plot: XmlElement): Look {
    const shown = settings(
      labels,
      /pie|doughnut/i.test(plot.name) ? { ...LABELS, showPercent: "0" } : LABELS,
    );
    const names = Object.keys(shown).filter((name) => shown[name] === "1");
    if (!labels || names.length === 0) return { show: "" };
    const usual = /pie/i.test(plot.name) ? ["bestFit"] : ["outEnd", "ctr", "r"];
    return {
      show: names.join(),
      ...this.#font(labels),
      ...prefixed("box", this.#drawn(labels)),
      separator: names.length > 1 ? labels.child("c:separator")?.text : undefined,
      place: setting(labels, "c:dLblPos") ?? usual,
      numbers: numberFormatOf(labels),
    };
  }

  #font(holder: XmlElement): Look {
    const textOf = (each: XmlElement) => each.child("c:tx", "c:rich") ?? each.child("c:txPr");
    const [own, shared] = [textOf(holder), this.#space.child("c:txPr")];
    const format = new TextFormat("a:rPr", [
      own?.child("a:p", "a:r", "a:rPr"),
      ...[own, shared].map((text) => text?.child("a:p", "a:pPr", "a:defRPr")),
    ]);
    const { b, i, u = "none", sz } = format.attributes;
    const isTitle = holder.name === "c:title";
    const size = Number(sz ?? 1000) / 100;
    const angle = Number(own?.child("a:bodyPr")?.attributes.rot ?? 0) / 60_000;
    const theme = this.#theme;
    return {
      bold: b ? isOn(b) : isTitle,
      italic: isOn(i),
      underlined: u !== "none",
      // A title that names no size is as large as the chart's text, or larger by a rule.
      size: isTitle && !own?.source.includes(" sz=") ? [size, size * 1.2, 18] : size,
      font: theme.font(format.child("a:latin")?.attributes.typeface),
      "text colour": theme.colour(format.child(...FILLS)) ?? `#${theme.themeColour("tx1")}`,
      // An angle out of range stands for an automatic one.
      angle: isTitle && !own?.child("a:bodyPr")?.attributes.rot ? [0, -90] : Math.abs(angle) > 90 ? 0 : angle,
    };
  }

  #drawn(holder: XmlElement | undefined, usual = NO_FILL): Look {
    const fill = fillIn(holder?.child("c:spPr"));
    return {
      ...(fill ? fillLook(fill, this.#theme) : usual),
      ...prefixed("line", this.#line(holder, NO_FILL)),
    };
  }

  #line(holder: XmlElement | undefined, usual: Look): Look {
    const line = holder?.child("c:spPr", "a:ln");
    if (fillIn(line)) return lineLook([line], this.#theme);
    return line?.attributes.w && usual !== NO_FILL
      ? { ...usual, thickness: Number(line.attributes.w) / EMU_PER_POINT }
      : usual;
  }

  /** The theme's thinnest line, `times` as thick. */
  #automaticLine(colour: string | undefined, times: number): Look {
    const look = lineLook([this.#theme.themeStyle(THINNEST_LINE)], this.#theme, colour);
    return { ...look, thickness: Number(look.thickness ?? 0) * times };
  }
}

export function setting(holder: XmlElement | undefined, ...path: string[]): string | undefined {
  return holder?.child(...path)?.attributes.val;
}

function settings(holder: XmlElement | undefined, usual: Record<string, string | undefined>): Look {
  const plain = (value?: string) => (value && Number.isFinite(Number(value)) ? String(Number(value)) : value);
  return Object.fromEntries(
    Object.entries(usual).map(([name, value]) => [name, plain(setting(holder, `c:${name}`)) ?? value]),
  );
}

function numberFormatOf(holder: XmlElement): string {
  const { formatCode = "", sourceLinked = "1" } = holder.child("c:numFmt")?.attributes ?? {};
  return isOn(sourceLinked) || formatCode === "General" ? "" : formatCode.replace(/["\\]|\[\$-\w+\]/g, "");
}

/** Where a part was dragged to, in percent of the chart. */
function placeOf(holder: XmlElement | undefined): Look {
  const layout = holder?.child("c:layout", "c:manualLayout");
  const share = (name: string) => Number(setting(layout, name) ?? 0) * 100;
  return {
    "left share": share("c:x"),
    "top share": share("c:y"),
    "wide share": share("c:w"),
    "high share": share("c:h"),
  };
}
