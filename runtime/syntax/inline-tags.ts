/** The elements that mark up words within a sentence, so that a space beside one shows. */
export const isTextLevel = (tag: string): boolean =>
  /^(a|abbr|b|bdi|bdo|cite|code|data|del|dfn|em|i|ins|kbd|mark|q|s|samp|small|span|strong|sub|sup|time|u|var)$/.test(
    tag,
  );
