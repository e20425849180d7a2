/** References, and finding words in a document, in Chinese. */

/** @type {typeof import("../en/references.js").references} */
export const references = {};
