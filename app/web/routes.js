/** The page's addresses. They live in the fragment, so the server has one page to serve. */

/** @typedef {{ name: string, id: string, query: URLSearchParams }} Route */
/** @typedef {{ route: Route, info: Api.Info, signal: AbortSignal }} Visit `signal` ends with it. */
/** @typedef {{ element: HTMLElement, follow?: (route: Route) => boolean }} View
 * `follow` is offered a new address of the same view, and says whether it has taken it. */
/** @typedef {Record<string, string | number | boolean | string[] | null | undefined>} Query */

/** @returns {Route} */
export function currentRoute() {
  const [path, ...query] = location.hash.replace(/^#\/?/, "").split("?");
  const [name, id = ""] = path.split("/");
  if (name === "documents" && !id) return { name: "", id, query: new URLSearchParams() };
  return { name, id: encodeURIComponent(id), query: new URLSearchParams(query.join("?")) };
}

/** "?a=1", without the empty values. @param {Query} query */
export function queryString(query) {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    [value].flat().flatMap((item) => (item || item === 0 ? [[name, String(item)]] : [])),
  );
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

/** With no version, the address opens the one in force.
 * @param {string} id
 * @param {Query} [place] `node`, `start`, `end`, `page`, `version` and `find` */
export function documentLink(id, place = {}) {
  return `#/documents/${id}${queryString(place)}`;
}

/** Null for the version in force, which an address need not name. @param {Api.Document} doc */
export function versionToName({ version, version_in_force }) {
  return version === version_in_force ? null : version;
}

/** A document's history, and the redline of two versions: by default, the last two.
 * @param {string} id @param {Query} [compared] `from`, `to`, `against` and `change` */
export function versionsLink(id, compared = {}) {
  return `#/versions/${id}${queryString(compared)}`;
}

/** Change the address without leaving the view or adding to the history. @param {string} link */
export function replaceAddress(link) {
  history.replaceState(null, "", link);
}

/** @param {string} title */
export function setTitle(title) {
  document.title = `${title} · Mulu`;
}
