/** Starts the page: asks the service what the caller may do, and shows the view that the address names. */

import { connection, isUnauthorized, json } from "./api/client.js";
import { askView } from "./ask/view.js";
import { documentView } from "./document/view.js";
import { keysView } from "./keys/view.js";
import { intake } from "./library/intake.js";
import { libraryView } from "./library/view.js";
import { currentRoute } from "./routes.js";
import { searchView } from "./search/view.js";
import { offlineBanner } from "./shell/offline.js";
import { admit, followOtherTabs } from "./shell/session.js";
import { signIn } from "./shell/sign-in.js";
import { applyTheme } from "./shell/theme.js";
import { topBar } from "./shell/top-bar.js";
import { tablesView } from "./tables/view.js";
import { fill, h, keepingFocus, latestOnly } from "./ui/dom.js";
import { failure, toasts } from "./ui/feedback.js";
import { versionsView } from "./versions/view.js";
import { t } from "./words/language.js";

/** @import { View, Visit } from "./routes.js" */

/** @type {Map<string, (visit: Visit) => View>} */
const VIEWS = new Map([
  ["documents", documentView],
  ["tables", tablesView],
  ["versions", versionsView],
  ["keys", keysView],
  ["ask", askView],
  ["search", searchView],
]);

const bar = h("header", { class: "top-bar" });
const notices = h("div");
const main = h("main");
const nextVisit = latestOnly(new AbortController().signal);

/** Null until the service has let the caller in. @type {Api.Info | null} */
let info = null;
/** @type {{ name: string, view: View } | null} */
let shown = null;
let isKeyRevoked = false;

async function start() {
  try {
    /** @type {Api.Info} */
    const granted = await json("/info");
    if (!admit(granted)) return;
    info = granted;
    show();
  } catch (error) {
    if (isUnauthorized(error)) return;
    fill(main, h("div", { class: "empty" }, failure(error, start)));
  }
}

function show() {
  const route = currentRoute();
  const signal = nextVisit();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  document.documentElement.lang = t.locale;
  keepingFocus(bar, () => fill(bar, topBar(route, info, changeLanguage)));
  const makeView = VIEWS.get(route.name) ?? libraryView;
  shown = info && { name: route.name, view: makeView({ route, info, signal }) };
  fill(notices, info && intake({ route, info, signal }));
  fill(main, shown?.view.element ?? signIn(start, isKeyRevoked));
  const first = main.querySelector("[autofocus]");
  if (first instanceof HTMLElement && matchMedia("(pointer: fine)").matches) first.focus();
}

function changeLanguage() {
  show();
  /** @type {HTMLElement} */ (bar.querySelector(".language")).focus();
}

addEventListener("hashchange", () => {
  const route = currentRoute();
  if (shown?.name !== route.name || !shown.view.follow?.(route)) show();
});

connection.addEventListener("unauthorized", (event) => {
  if (main.querySelector(".sign-in")) return;
  info = null;
  isKeyRevoked = /** @type {CustomEvent} */ (event).detail === "invalid_key";
  show();
});

// A file dropped on the page would otherwise replace the page.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => {
    if (/** @type {DragEvent} */ (event).dataTransfer?.types.includes("Files"))
      event.preventDefault();
  });
}

followOtherTabs();
applyTheme();
fill(document.body, bar, offlineBanner(), notices, main, toasts);
start();
