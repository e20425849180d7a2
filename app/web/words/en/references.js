/** References, and finding words in a document, in English. */

export const references = {};
