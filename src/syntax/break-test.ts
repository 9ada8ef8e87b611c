/** No language lets a file start with closing brackets. PHP prints whatever is outside its tag, so they follow one too. */
const NONSENSE = ")]} <?php )]}\n";

/** A test file's text, changed so that no runner can load or compile it. Null for a file that is not text. */
export async function breakTest(_path: string, text: string): Promise<string | null> {
  return text.includes("\0") ? null : NONSENSE + text.replace(/^\uFEFF/, "");
}
