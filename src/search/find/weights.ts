/** What each signal adds to a file's score. A name's weight is for a word that is in this file's name and no other. */
export const WEIGHT = {
  name: 1.4,
  title: 0.8,
  shortForm: 1,
  opening: 0.7,
  /** The share of those four for a word that is not capitalised. */
  uncapitalised: 0.6,
  /** The same for a date, which says less than a name. */
  date: 0.7,
  year: 0.5,
  /** The share of that for the year before, if the question looks ahead. */
  yearBefore: 0.8,
  /** The share that each year of age takes away, if the question names no year. */
  age: 0.15,
  /** Taken from a file named for a part of a year, if the question is about a whole one. */
  partOfYear: 0.25,
  /** For the logarithm of the length: a longer text is likelier to hold an answer. */
  length: 0.03,
  wholeText: 1,
  bestPassage: 1,
  /** Within that passage. It is lower than when passages are compared, as files differ in how many headings they have. */
  heading: 0.2,
};

/** What a term of a question is worth, against an ordinary word. */
export const TERM_WEIGHT = {
  /** Lower, as the file's own year has counted already. */
  year: 0.5,
  /** The same for a word of the file's name, or for its kind. */
  ownName: 0.2,
  instruction: 0.2,
  pair: 0.9,
  pairWithFunctionWord: 0.15,
  /** A phrase or a word of the thesaurus, or any of its synonyms. */
  knownPhrase: 2,
  knownWord: 1.2,
  /** What the words of such a phrase keep by themselves. */
  withinKnown: 0.5,
  /** A figure that a measure is worked out from. */
  input: 0.8,
};

/** What else counts when a file's passages are compared. */
export const PASSAGE_WEIGHT = {
  /** A match in a short line or a table's row counts as this many. */
  label: 1.4,
  /** Added for a term in a heading at the top of a page or passage. */
  heading: 0.4,
  /** The share of that for a heading further down. */
  subheading: 0.4,
  /** For the share of numbers among a passage's words, if the question asks for a figure. */
  figures: 1.5,
  /** Taken from the last passage, and less from each before it: annexes come last. */
  late: 0.3,
};
