import type { RunRecord } from "../run/record.ts";
import { NO_PICTURE, PICTURES, pagesCheckIn, UNCHANGED } from "../sections/pictures.ts";
import { type Content, card, html, prose } from "./markup.ts";

/** `files` holds the PNG files by their ids. */
export function picturesCard({ quality, pictures }: RunRecord, files: Map<string, Buffer>): Content {
  const check = pagesCheckIn(quality);
  if (!check) return null;
  const pairs = pictures.map((pictured) => {
    const figure = (side: "before" | "after", caption: string): Content => {
      const id = pictured[side];
      const data = files.get(`${id}`)?.toString("base64");
      const image = data && html`<img alt="${pictured.page}, ${side} the change" src="data:image/png;base64,${data}">`;
      const lack = id ? "The picture is not on the board." : NO_PICTURE[side];
      return html`<figure><figcaption>${caption}</figcaption>${image || html`<p>${lack}</p>`}</figure>`;
    };
    const isSame = pictured.after && pictured.after === pictured.before;
    return html`<div class="pair"><p><b>${pictured.page}</b> ${isSame && UNCHANGED}</p>
      ${figure("before", "Before")}${figure("after", "After")}</div>`;
  });
  return card(
    "pictures",
    PICTURES,
    [pairs.length === 0 && "The pages were not checked. ", prose(check.summary)],
    pairs,
  );
}
