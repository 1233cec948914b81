/** Names that TeX's fonts and the fonts of tick boxes use, and that Adobe's glyph list lacks. */
const NAMED: Record<string, string> = {
  parenleft: "(",
  parenright: ")",
  bracketleft: "[",
  bracketright: "]",
  braceleft: "{",
  braceright: "}",
  floorleft: "⌊",
  floorright: "⌋",
  ceilingleft: "⌈",
  ceilingright: "⌉",
  angbracketleft: "⟨",
  angbracketright: "⟩",
  slash: "/",
  backslash: "\\",
  bardbl: "‖",
  summation: "∑",
  product: "∏",
  integral: "∫",
  contintegral: "∮",
  union: "⋃",
  intersection: "⋂",
  radical: "√",
  prime: "′",
  lscript: "ℓ",
  epsilon1: "ϵ",
  rho1: "ϱ",
  pi1: "ϖ",
  negationslash: "\u0338",
  vector: "\u20d7",
  hat: "ˆ",
  tilde: "˜",
  lessmuch: "≪",
  greatermuch: "≫",
  lessorequalslant: "≤",
  greaterorequalslant: "≥",
  similarequal: "≃",
  circledot: "⊙",
  owner: "∋",
  star: "⋆",
  turnstileleft: "⊢",
  triangle: "△",
  triangleright: "▷",
  triangleleft: "◁",
  Rfractur: "ℜ",
  Ifractur: "ℑ",
  planckover2pi1: "ℏ",
  circlecopyrt: "◯",
  check: "✓",
  square: "☐",
  squaresolid: "■",
  visiblespace: "␣",
};
/** A subset of Wingdings numbers its characters anew, but keeps their names. */
const DINGBATS: Record<string, string> = {
  box2: "☐",
  box3: "☐",
  box4: "☐",
  boxshadowdwn: "☐",
  boxshadowup: "☐",
  clear: "☒",
  boxxmarkbld: "☒",
  boxcheckbld: "☒",
  checkbld: "✓",
  xmarkbld: "✗",
  circle2: "•",
  circle4: "•",
  circle6: "●",
  square2: "▪",
  square4: "▪",
  square6: "■",
  rhombus4: "◆",
  rhombus6: "◆",
  xrhombus: "❖",
  head2right: "➢",
};
const SIZES = /(?:[bB]igg?|display|text|wide(?:r|st)?)$/;
/** The parts of tall brackets and long arrows. */
const PARTS =
  /^(?:(?:paren|bracket|brace|radical)\w*(?:tp|bt|ex|mid)|bracehtip\w+|vextend\w+|arrowhook\w+|mapsto)$/;

/** What a glyph means by its name, where PDFium does not know the name. */
export function meaningOfName(name: string): string | undefined {
  if (PARTS.test(name)) return "";
  const letters = /^([a-z](?:_[a-z])+|[a-z])(?:\.\w+)?$/i.exec(name)?.[1];
  const stem = name.replace(SIZES, "");
  return letters?.replaceAll("_", "") ?? (Object.hasOwn(NAMED, stem) ? NAMED[stem] : dingbatNamed(name));
}

export function dingbatNamed(name: string): string | undefined {
  return Object.hasOwn(DINGBATS, name) ? DINGBATS[name] : undefined;
}
