/** Raise this whenever a parser's output improves: documents parsed by an older version are parsed again. */
export const PARSER_VERSION = 3;
