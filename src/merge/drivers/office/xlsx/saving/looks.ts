import { distanceOf, isSameButForRounding, isSameHue } from "../read/colors.ts";
import type { Looks } from "../read/looks.ts";
import type { Program, Workbook } from "../read/workbook.ts";

// Programs rewrite a drawing as they save it. A difference is an edit unless a pattern here explains it.

const anyOf = (...patterns: string[]) => new RegExp(patterns.join("|"));

/** What a missing value means, as a path and that value. Programs write these out and leave them out at will. */
const DEFAULT = anyOf(
  "(?<!/(delete|smooth|marker|min|max|gapWidth|crossesAt|intercept)|@formatCode|title/text@b): 0$",
  "/(gapWidth|gapDepth): 150$",
  ": (solid|sng|flat|minMax|autoZero|nextTo|gap|box|horz|noStrike|rect)$",
  "/(auto|marker): 1$|@sourceLinked: 1$",
  "/lblAlgn: ctr$|/lblOffset: 100$|/minorTickMark: none$|/style: (10)?2$|/ln@algn: ctr$",
  "@formatCode: general$|/errDir: y$|Mode: factor$",
  "/text@(u|cap): none$|/text@rot: -60000000$|/text@color: #000000$|/text@font: automatic$",
  "title/text@b: 1$|^/chart/title/text@sz: 1800$|(?<!^/chart/title)/text@sz: 1000$|Ax(#\\d)?/title/text@rot: -5400000$",
  "^/(chart/.*|text)@(anchor|algn): ctr$|^/sp/text@(anchor: t|algn: l)$",
);

/** What Excel and LibreOffice state where a library's drawing leaves it to them. */
const FILLED_IN = anyOf(
  "/(delete|smooth|marker): 0$|/(autoTitleDeleted|showLeaderLines): 1$|/marker/size: 5$|/majorTickMark: out$",
  "/(crossBetween|scatterStyle|perspective|uniqueId|dispNaAsBlank|varyColors): ",
  "/dLblPos: (outEnd|ctr|r|bestFit)$|/separator: |/dLbls/text@font: Arial$|^@editAs: ",
  "/(ser|dPt)#\\d+(/marker)?/spPr(/ln)?/solidFill: automatic$",
  "/ln@w: (9360|28440|47520|66600)$|/ln/solidFill: #(878787|D9D9D9|F9F9F9)$|(trendline|errBars)/spPr/ln/solidFill: #000000$",
  "^/spPr/solidFill: #FFFFFF$|(?<!^/spPr|(line|scatter)Chart/ser#\\d+/spPr)/ln/noFill: |(title|legend|plotArea|floor|Wall)/spPr/noFill: ",
);

/** What a kind of chart does not show. */
const NOT_SHOWN =
  /(?<!line|scatter|radar)Chart\/ser#\d+\/marker|(line|scatter)Chart\/ser#\d+\/spPr\/gradFill/;

/** Each matches a path, its old value and its new one, as in `/chart/legend/overlay: 0 > 1`. */
const SAVING: Partial<Record<Program, RegExp>> = {
  LibreOffice: anyOf(
    // It cannot keep these.
    "(/(extLst|AlternateContent|style|effectLst|serAx|legendEntry|lblOffset|holeSize)\\b.*|@(cap|cmpd|txBox|cstate|no\\w+)): .* > $",
    "/(axPos|crossBetween|radarStyle|scatterStyle|holeSize|marker|varyColors|autoTitleDeleted|order|idx): ",
    "@sourceLinked: ",
    // It makes up the fill of a line's markers.
    "(scatter|line|radar)Chart(#\\d)?/ser#\\d+(/dPt#\\d+/marker)?/spPr/solidFill: ",
  ),
  openpyxl: anyOf(
    // It reads nothing outside the chart proper, and no extensions.
    "^(?!/chart/|/spPr/).*: .* > $|/(extLst|effectLst)\\b.*: .* > $",
    "/(autoTitleDeleted|perspective|invertIfNegative|separator|numFmt@sourceLinked): .* > $",
    "/(majorTickMark|symbol):  > none$|/(axPos|order|idx): |@name: .* > (Chart|Image) \\d+$|@descr: .* > Picture$",
    "@cstate: |/hlinkClick@target: |/plotVisOnly:  > 1$|: (?<opaque>#\\w{6}) \\d+ > \\k<opaque>$",
    "/(dTable|plotArea/spPr)\\b.*: .* > $|/tickLblPos: none > $",
  ),
  exceljs: /./,
};

/** All that LibreOffice changes in a drawing that it wrote itself. */
const UNSTEADY = /@sourceLinked: |\/dLblPos: {2}> (outEnd|ctr|r|bestFit)$|text@color: #000000 > $/;

/** The paths at which a writer changed how a drawing looks. `program` saved `after`, and `base` is the workbook of `before`. */
export function changedLooks(before: Looks, after: Looks, program: Program, base: Workbook): string[] {
  const isSteady = program === "LibreOffice" && base.program === program;
  return [...new Set([...before.keys(), ...after.keys()])].filter((path) => {
    const [old = "", fresh = ""] = [before.get(path), after.get(path)];
    if (isSameButForRounding(old, fresh) || isRewritten(path, before, after, program, base)) return false;
    const change = `${path}: ${old} > ${fresh}`;
    if (isSteady) return !UNSTEADY.test(change);
    if (SAVING[program]?.test(change)) return false;
    if (old && fresh) return !(path.endsWith("@w") && Math.abs(Number(old) - Number(fresh)) < 400);
    const stated = `${path}: ${isAutomatic(path, old || fresh, before, base) ? "automatic" : old || fresh}`;
    return !DEFAULT.test(stated) && (old !== "" || program === "openpyxl" || !FILLED_IN.test(stated));
  });
}

/** What a program does only to some kinds of chart, or only beside certain other values. */
function isRewritten(path: string, before: Looks, after: Looks, program: Program, base: Workbook): boolean {
  const isOfType = (type: string) => [...before.keys()].some((found) => found.includes(`/${type}Chart/`));
  const isDropped = !after.has(path);
  if (isDropped && NOT_SHOWN.test(path)) return true;
  // openpyxl gives an area chart new axes.
  if (program === "openpyxl")
    return /Ax\//.test(path) && (isDropped || /(Gridlines|TickMark)$/.test(path)) && isOfType("area");
  if (program !== "LibreOffice") return false;
  if (path.endsWith("/orientation") || (isDropped && /Ax\/title|\/dPt#|\/marker/.test(path)))
    return isOfType("radar");
  if (before.has(path)) return false;
  // In openpyxl's files it takes the switches that a label, a line or a trend line lacks to be on.
  const owner = /^.*\/(dLbls|trendline|ser#\d+)\/(?=show|disp|smooth)/.exec(path)?.[0];
  if (owner && base.program === "openpyxl")
    return [...before.keys()].some((found) => found.startsWith(owner));
  // It writes out what a chart's style stands for.
  if (hasGradients(styleOf(before)) && /\/(ser|dPt)#\d+\/spPr\/gradFill/.test(path)) return true;
  if (styleOf(before) >= FIRST_DARK_STYLE && DARK.test(`${path}: ${after.get(path)}`)) return true;
  // It repeats a series' values for its points and markers.
  const ofSeries = path.replace(/\/(dLbl|dPt)#\d+|\/marker(?=\/spPr)/, "");
  const value = after.get(path);
  return (
    ofSeries !== path &&
    [ofSeries, ofSeries.replace("/spPr", "/spPr/ln")].some((own) => after.get(own) === value)
  );
}

const FIRST_DARK_STYLE = 41;
const DARK = /text@color: #FFFFFF$|^\/spPr\/solidFill: #000000$|\/ln\/solidFill: #(..)\1\1$/;

function hasGradients(style: number): boolean {
  return (style >= 17 && style <= 32) || style >= FIRST_DARK_STYLE;
}

function styleOf(looks: Looks): number {
  return Number(looks.get("/style") ?? 2);
}

/** Lines are drawn in a slightly darker shade of their colour. */
const SHADE = 16;

/** Whether it is the font or colour that the theme and the chart's style give to what states none. */
function isAutomatic(path: string, value: string, looks: Looks, { styles: { palette } }: Workbook): boolean {
  if (path.endsWith("@font")) return value === (palette.fonts["+mn-lt"] ?? "Calibri");
  const [, owner, order] = /(.*\/(?:ser|dPt)#(\d+))(?:\/marker)?\/spPr/.exec(path) ?? [];
  if (!order || value[0] !== "#") return false;
  const accent = (index: number) => `#${palette.named(`accent${(index % 6) + 1}`) ?? "000000"}`;
  // Of each eight styles, the first is grey, the second has all accents, and the others have shades of one.
  const style = styleOf(looks) - 1;
  if (hasGradients(style + 1) && /(bar|pie)Chart\/ser#\d+(\/dPt#\d+)?\/spPr\/solidFill/.test(path))
    return false;
  if (style % 8 !== 1) return isSameHue(value, style % 8 === 0 ? "#808080" : accent((style % 8) - 2));
  const own = accent(Number(looks.get(`${owner}/idx`) ?? order));
  return style === 1 ? distanceOf(value, own) <= SHADE : isSameHue(value, own);
}
