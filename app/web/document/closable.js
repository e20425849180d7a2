/** Banners above a document's text close, and stay closed for as long as they say the same. */

import { Stored } from "../storage.js";
import { iconButton } from "../ui/controls.js";
import { t } from "../words/language.js";

const REMEMBERED = 500;

/** Read afresh each time, since other tabs close banners too. */
function closedBanners() {
  return new Stored("localStorage", "closed-banners", /** @type {string[]} */ ([]));
}

/** @param {string} subject what a banner says, in no language: the document and its state */
export function isClosed(subject) {
  return closedBanners().value.includes(subject);
}

/** @param {HTMLElement} banner @param {string[]} subjects those that closing it settles */
export function closable(banner, ...subjects) {
  const close = () => {
    const closed = closedBanners();
    closed.value = [...new Set([...closed.value, ...subjects])].slice(-REMEMBERED);
    const place = banner.parentElement;
    banner.remove();
    // The focus stays where the banner was, so that Tab goes on from there.
    place?.setAttribute("tabindex", "-1");
    place?.focus();
  };
  banner.append(iconButton("close", t.version.closeBanner, close, { class: "banner-closer" }));
  return banner;
}
