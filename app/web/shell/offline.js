/** Says when the server cannot be reached, and watches for its return. */

import { connection, pause } from "../api/client.js";
import { fill, h } from "../ui/dom.js";
import { t } from "../words/language.js";

const PROBE_EVERY = 1500;

export function offlineBanner() {
  const banner = h("div", { class: "offline", role: "status" });
  const answers = () =>
    fetch("health").then(
      (reply) => reply.ok,
      () => false,
    );
  connection.addEventListener("offline", async () => {
    if (banner.textContent) return;
    fill(banner, t.offline);
    do await pause(PROBE_EVERY);
    while (!(await answers()));
    fill(banner);
    connection.dispatchEvent(new Event("online"));
  });
  return banner;
}
