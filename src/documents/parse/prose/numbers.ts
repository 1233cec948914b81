const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});
const LATIN = "abcdefghijklmnopqrstuvwxyz";
const CHINESE_DIGITS = "〇一二三四五六七八九";
const CARDINALS =
  `Zero One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve Thirteen Fourteen Fifteen Sixteen
  Seventeen Eighteen Nineteen`.split(/\s+/);
const TENS = "Twenty Thirty Forty Fifty Sixty Seventy Eighty Ninety".split(" ");
const ORDINAL_ENDINGS: Record<string, string> = {
  one: "first",
  two: "second",
  three: "third",
  five: "fifth",
  eight: "eighth",
  nine: "ninth",
  twelve: "twelfth",
};
const MAX_SPELT = 3999;

/** After the last letter come aa, bb and cc. */
const letters = (alphabet: string) => (number: number) =>
  alphabet.charAt((number - 1) % alphabet.length).repeat(Math.ceil(number / alphabet.length));
const digits = (alphabet: string) => (number: number) =>
  String(number).replace(/\d/g, (digit) => alphabet.charAt(Number(digit)));
const symbols = (alphabet: string) => (number: number) => alphabet[number - 1] ?? String(number);
const upper = (spell: (number: number) => string) => (number: number) => spell(number).toUpperCase();
const russian = letters("абвгдежзиклмнопрстуфхцчшщыэюя");
const greek = letters("αβγδεζηθικλμνξοπρστυφχψω");

/** By their names in Word's XML. The last three are other formats'. */
const FORMATS: Record<string, (number: number) => string> = {
  decimal: String,
  decimalHalfWidth: String,
  decimalZero: (number) => String(number).padStart(2, "0"),
  lowerLetter: letters(LATIN),
  upperLetter: upper(letters(LATIN)),
  lowerRoman: roman,
  upperRoman: upper(roman),
  ordinal: (number) =>
    number + ((Math.floor(number / 10) % 10 !== 1 && ["th", "st", "nd", "rd"][number % 10]) || "th"),
  cardinalText: cardinal,
  ordinalText: ordinalWord,
  numberInDash: (number) => `- ${number} -`,
  hex: (number) => number.toString(16).toUpperCase(),
  chicago: letters("*†‡§"),
  russianLower: russian,
  russianUpper: upper(russian),
  decimalFullWidth: digits("０１２３４５６７８９"),
  decimalEnclosedCircle: symbols("①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"),
  decimalEnclosedCircleChinese: symbols("①②③④⑤⑥⑦⑧⑨⑩"),
  decimalEnclosedParen: (number) => `(${number})`,
  decimalEnclosedFullstop: (number) => `${number}.`,
  chineseCounting: chinese,
  chineseCountingThousand: chinese,
  japaneseCounting: chinese,
  taiwaneseCounting: chinese,
  taiwaneseCountingThousand: chinese,
  ideographDigital: digits(CHINESE_DIGITS),
  ideographTraditional: symbols("甲乙丙丁戊己庚辛壬癸"),
  aiueoFullWidth: letters(
    "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン",
  ),
  irohaFullWidth: letters(
    "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセス",
  ),
  ganada: letters("가나다라마바사아자차카타파하"),
  hebrew1: symbols("אבגדהוזחטי"),
  hebrew2: letters("אבגדהוזחטיכלמנסעפצקרשת"),
  arabicAlpha: letters("أبتثجحخدذرزسشصضطظعغفقكلمنهوي"),
  arabicAbjad: letters("أبجدهوزحطيكلمنسعفصقرشتثخذضظغ"),
  hindiNumbers: digits("०१२३४५६७८९"),
  thaiNumbers: digits("๐๑๒๓๔๕๖๗๘๙"),
  lowerGreek: greek,
  lowerAlpha: alphabetic,
  upperAlpha: upper(alphabetic),
};

/** The formats as HTML and OpenDocument name them, by their first number. */
export const FORMAT_BY_SAMPLE = new Map(
  Object.entries({ 1: "decimal", a: "lowerAlpha", A: "upperAlpha", i: "lowerRoman", I: "upperRoman" }),
);

/** Clauses are cited by their numbers, so those are spelt as the document shows them. Other systems get digits. */
export function spellNumber(number: number, format = "decimal"): string {
  if (format === "none") return "";
  const isSpelt =
    number >= (format === "decimalZero" ? 0 : 1) && number <= MAX_SPELT && Object.hasOwn(FORMATS, format);
  return (isSpelt && FORMATS[format]?.(number)) || String(number);
}

/** The format whose first number is this, such as ① or а. */
export function formatStartingWith(sample: string): string | undefined {
  return (
    FORMAT_BY_SAMPLE.get(sample) ?? Object.keys(FORMATS).find((format) => spellNumber(1, format) === sample)
  );
}

function roman(number: number): string {
  const [numeral, value] = ROMAN.find(([, value]) => value <= number) ?? [];
  return value ? numeral + roman(number - value) : "";
}

/** After z come aa, ab and ac. */
function alphabetic(number: number): string {
  return number < 1 ? "" : alphabetic(Math.floor((number - 1) / 26)) + LATIN.charAt((number - 1) % 26);
}

function chinese(number: number): string {
  if (number > 99) return digits(CHINESE_DIGITS)(number);
  const [tens, ones] = [Math.floor(number / 10), number % 10];
  return (
    (tens > 1 ? CHINESE_DIGITS.charAt(tens) : "") +
    (tens ? "十" : "") +
    (ones ? CHINESE_DIGITS.charAt(ones) : "")
  );
}

function cardinal(number: number): string {
  if (number > 99) return String(number);
  const ones = number % 10 ? `-${CARDINALS[number % 10]?.toLowerCase()}` : "";
  return CARDINALS[number] ?? TENS[Math.floor(number / 10) - 2] + ones;
}

function ordinalWord(number: number): string {
  const word = cardinal(number)
    .toLowerCase()
    .replace(/\w+$/, (last) => ORDINAL_ENDINGS[last] ?? `${last.replace(/y$/, "ie")}th`);
  return word.charAt(0).toUpperCase() + word.slice(1);
}
