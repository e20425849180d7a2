/** Pictures that the API holds. */

import { blob } from "../api/client.js";
import { h } from "./dom.js";

/** Rejects if the browser cannot draw the format, as with Word's EMF drawings.
 * @param {string} path @param {string} alt @param {AbortSignal} signal */
export async function fetchPicture(path, alt, signal) {
  const src = URL.createObjectURL(await blob(path, { signal }));
  signal.addEventListener("abort", () => URL.revokeObjectURL(src));
  const image = h("img", { src, alt });
  await image.decode();
  return image;
}
