/** The bar above every view. */

import { button, iconButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { switchLanguage, t } from "../words/language.js";
import { signOut } from "./session.js";
import { chooseTheme, isDark } from "./theme.js";

/** @import { Route } from "../routes.js" */

/** @param {Route} route @param {Api.Info | null} info @param {() => void} onLanguage */
export function topBar(route, info, onLanguage) {
  const current = ["ask", "search", "keys"].includes(route.name) ? route.name : "library";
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
    info?.is_admin && keysLink(current === "keys"),
    button(t.otherLanguage, translate, { class: "quiet language" }),
    themeButton(),
    info?.key_name && iconButton("leave", t.key.signOut(info.key_name), signOut),
  ];
}

/** @param {boolean} isCurrent */
function keysLink(isCurrent) {
  return h(
    "a",
    {
      class: "button quiet icon-only",
      href: "#/keys",
      title: t.keys.title,
      "aria-current": isCurrent && "page",
    },
    icon("key"),
    h("span", { class: "label" }, t.keys.title),
  );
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
