export const MAX_COMMENT_LENGTH = 10_000;
export const MAX_QUOTE_LENGTH = 2000;
