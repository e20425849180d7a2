/** The bar above every view. */

import { useKey } from "../api/client.js";
import { button, iconButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { switchLanguage, t } from "../words/language.js";
import { chooseTheme, isDark } from "./theme.js";

/** @import { Route } from "../routes.js" */

/** @param {Route} route @param {Api.Info | null} info @param {() => void} onLanguage */
export function topBar(route, info, onLanguage) {
  const current = route.name === "ask" || route.name === "search" ? route.name : "library";
  const links = /** @type {const} */ (["library", "ask", "search"]).map((name) =>
    h(
      "a",
      { href: name === "library" ? "#/" : `#/${name}`, "aria-current": name === current && "page" },
      icon(name),
      t.nav[name],
    ),
  );
  const translate = () => {
    switchLanguage();
    onLanguage();
  };
  const logo = h("img", { src: "static/icon.svg", alt: "" });
  return [
    h("a", { class: "brand", href: "#/", "aria-label": "Mulu" }, logo, h("span", {}, "Mulu")),
    h("nav", {}, info && links),
    info && !info.can_write && h("span", { class: "tag" }, t.key.readOnly),
    button(t.otherLanguage, translate, { class: "quiet language" }),
    themeButton(),
    info?.key_name && iconButton("leave", t.key.signOut(info.key_name), signOut),
  ];
}

function themeButton() {
  const flip = () => {
    chooseTheme(!isDark());
    const successor = themeButton();
    element.replaceWith(successor);
    successor.focus();
  };
  /** @type {HTMLElement} */
  const element = isDark()
    ? iconButton("sun", t.lightTheme, flip)
    : iconButton("moon", t.darkTheme, flip);
  return element;
}

/** Loading the page afresh drops everything that the key had fetched. */
function signOut() {
  useKey("");
  sessionStorage.clear();
  location.replace(location.pathname);
}
