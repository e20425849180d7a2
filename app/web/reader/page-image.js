/** Pages of a PDF as they were printed, with the lines of a quote highlighted. */

import { json } from "../api/client.js";
import { h } from "../ui/dom.js";
import { fetchPicture } from "../ui/picture.js";
import { t } from "../words/language.js";

/** @import { Range } from "./ranges.js" */

const MAX_PAGES = 4;

/** @param {Api.Document} doc @param {number} page @param {Api.Place[]} places @param {AbortSignal} signal */
export async function pageImage(doc, page, places, signal) {
  const label = t.page(`${page}`);
  const image = await fetchPicture(
    `/documents/${doc.id}/pages/${page}?version=${doc.version}`,
    label,
    signal,
  );
  const boxes = places.map(({ page: on, box }) => {
    if (on !== page || !box) return null;
    const [left, top, right, bottom] = box;
    return h("div", {
      class: "box",
      "--left": left,
      "--top": top,
      "--right": right,
      "--bottom": bottom,
    });
  });
  const paper = h("div", { class: "paper" }, image, boxes);
  return h("figure", { class: "page" }, paper, h("figcaption", {}, label));
}

/** @param {Api.Document} doc @param {Range} range @param {AbortSignal} signal */
export async function placesOf(doc, { start, end }, signal) {
  /** @type {Api.Listing<Api.Place>} */
  const { items } = await json(`/documents/${doc.id}/places`, {
    query: { start, end, version: doc.version },
    signal,
  });
  return items;
}

/** The pages that ranges of the text are on.
 * @param {Api.Document} doc @param {Range[]} ranges @param {AbortSignal} signal */
export async function pagesOf(doc, ranges, signal) {
  const items = (await Promise.all(ranges.map((range) => placesOf(doc, range, signal)))).flat();
  const pages = [...new Set(items.flatMap((place) => place.page ?? []))].slice(0, MAX_PAGES);
  return Promise.all(pages.map((page) => pageImage(doc, page, items, signal)));
}
