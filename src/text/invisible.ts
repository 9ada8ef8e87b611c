const INVISIBLE = /(?:(?![\n\t])[\p{Default_Ignorable_Code_Point}\p{Cc}\p{Cs}\ufff9-\ufffb])+/gu;

const EMOJI_BEFORE = /[\p{Extended_Pictographic}\p{Emoji_Modifier}]$/u;
const EMOJI_AFTER = /^\p{Extended_Pictographic}/u;
const SHAPED_LETTER_BEFORE = /(?![\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Han}])[\p{L}\p{M}]$/u;

/** The runs that change how their neighbours are drawn, and so are part of the visible text. */
const NEEDED: { run: RegExp; before: RegExp; after?: RegExp }[] = [
  { run: /^[\ufe0e\ufe0f]$/u, before: EMOJI_BEFORE },
  { run: /^\ufe0f?\u200d$/u, before: EMOJI_BEFORE, after: EMOJI_AFTER },
  { run: /^\ufe0f$/u, before: /[\d#*]$/, after: /^\u20e3/u },
  { run: /^(?:\u200c|\u200d)$/u, before: SHAPED_LETTER_BEFORE },
  { run: /^[\u{e0100}-\u{e01ef}]$/u, before: /\p{sc=Han}$/u },
  { run: /^[\u180b-\u180f]$/u, before: /\p{sc=Mongolian}$/u },
];

/** Drops control, zero-width, bidi and tag characters, and makes every line end LF. */
export function withoutInvisible(text: string): string {
  return text.replace(/\r\n?|[\u2028\u2029]/g, "\n").replace(INVISIBLE, (run: string, at: number, all: string) => {
    const before = all.slice(Math.max(0, at - 2), at);
    const after = all.slice(at + run.length, at + run.length + 2);
    const needed = NEEDED.some(
      (use) => use.run.test(run) && use.before.test(before) && (use.after?.test(after) ?? true),
    );
    return needed ? run : "";
  });
}
