// Words that ask for nothing. Any other word, in any language, may, and so goes to a developer: a list of the words that
// do ask for something could never be complete, and would drop a request in silence.

const THANKS = `thanks thank thx ty you cheers lgtm looks look good great nice perfect awesome excellent work job overall
  to me for the this that very much a lot`;
const ASSENT = `${THANKS} yes yep yeah ok okay sure agree agreed i please apply do it go ahead +1 makes sense idea catch point`;
const COVERING = `${ASSENT} just few couple of some one two small minor tiny nit nits nitpick comment comments suggestion
  suggestions left inline see below otherwise only with`;
const CAPTION = `${THANKS} please nit nitpick minor small tiny optional suggestion suggested typo spelling grammar wording
  style formatting whitespace indentation punctuation maybe perhaps how what about wdyt think i d would could should we can
  let s be is it its way like so here line instead rather prefer better clearer simpler shorter cleaner neater more
  readable reads bit little slightly try use something just simply simplify fix`;

const APPLAUSE = /[👍👌👏🙌🙏🎉🚀💯✅✔❤🙂😊😀😄]/u;

function isOnly(vocabulary: string): (text: string) => boolean {
  const known = new Set(vocabulary.split(/\s+/));
  // A thumb down or a cross says no as plainly as a word.
  const words = /[+-]1|[\p{L}\p{N}]+|[👎❌✖✗🚫⛔🙅]/gu;
  return (text) => (text.toLowerCase().match(words) ?? []).every((word) => known.has(word));
}

/** A question wants an answer, and so may a reply with no word at all, such as "..." or a frown. */
function isSettled(vocabulary: string): (text: string) => boolean {
  const isKnown = isOnly(vocabulary);
  const says = (text: string): boolean => !text.trim() || /[\p{L}\p{N}]/u.test(text) || APPLAUSE.test(text);
  return (text) => isKnown(text) && says(text) && !/[?？؟¿❓❔⁉]/u.test(text);
}

/** After an answer, it does not open the thread again. */
export const isThanks = isSettled(THANKS);
/** After a suggestion, it leaves that standing. */
export const isAssent = isSettled(ASSENT);
/** As a review's summary or a comment, it only points at the threads. */
export const isCoveringNote = isSettled(COVERING);
/** Beside a suggestion, it only says why. */
export const isCaption = isOnly(CAPTION);
