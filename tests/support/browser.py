"""Headless Chromium on Mulu's page, watched for errors, policy violations and outside requests."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

PATIENCE = 60_000  # milliseconds; only a failing test waits that long
expect.set_options(timeout=PATIENCE)

PHONE = {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True}

_AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
_VIOLATIONS = """async () => {
  const { violations } = await axe.run({ resultTypes: ["violations"], preload: false });
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 200)} ${failureSummary}`));
}"""
# A table or a line of code may be wider than the screen, in a frame that scrolls.
_OVERHANGING = """elements => elements.filter((element) => {
  const { left, right } = element.getBoundingClientRect();
  const isOutside = left < 0 || right > document.documentElement.clientWidth + 1;
  return isOutside && element.checkVisibility({ visibilityProperty: true })
    && !element.closest("table, pre, .unseen");
}).map((element) => element.outerHTML.slice(0, 200))"""
_REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation", (event) =>
  console.error(`Policy violation: ${event.violatedDirective} ${event.blockedURI}`))"""


class Tab:
    """A Playwright page, to which anything not named here is passed on."""

    def __init__(self, browser, url, collection, **options):
        self.url = url
        self._complaints, self._tolerated = [], []
        self._context = browser.new_context(
            **{"locale": "en-US", "reduced_motion": "reduce"} | options
        )
        self._context.set_default_timeout(PATIENCE)
        self._context.add_init_script(_REPORT_VIOLATIONS)
        if collection:
            chosen = json.dumps(json.dumps(collection))
            self._context.add_init_script(f"localStorage['mulu.collection'] ??= {chosen}")
        self._open()

    def _open(self):
        self.page = self._context.new_page()
        self.page.on("console", lambda m: m.type == "error" and self._complaints.append(m.text))
        self.page.on("pageerror", lambda error: self._complaints.append(error.stack or str(error)))
        self.page.on("request", self._check_origin)

    def __getattr__(self, name):
        return getattr(self.page, name)

    def _check_origin(self, request):
        if not request.url.removeprefix("blob:").startswith(f"{self.url}/"):
            self._complaints.append(f"A request left the site: {request.url}")

    def another(self, address=""):
        """A second tab of the same browser, which is watched and closed with this one."""
        other = object.__new__(Tab)
        other.__dict__.update(self.__dict__)
        other._open()
        return other.go(address)

    def tolerate(self, *fragments):
        """Chromium logs every refused request, also those that a test brings about."""
        self._tolerated += fragments

    def close(self):
        self._context.close()
        assert not [c for c in self._complaints if not any(f in c for f in self._tolerated)]

    def go(self, address):
        self.page.goto(f"{self.url}/#/{address}")
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def dialog(self):
        return self.page.get_by_role("dialog")

    def section(self, title):
        """A row of the tree."""
        return self.page.get_by_role("treeitem").filter(
            has=self.page.get_by_title(title, exact=True)
        )

    def current_section(self):
        return self.page.locator("[role=treeitem][aria-selected=true] .entry-title")

    def choose_files(self, button, files):
        with self.page.expect_file_chooser() as chooser:
            button.click()
        chooser.value.set_files(
            [
                {"name": name, "mimeType": "application/octet-stream", "buffer": data}
                for name, data in files.items()
            ]
        )

    def question(self):
        return self.page.get_by_role("textbox", name="Question")

    def ask(self, question):
        self.question().fill(question)
        self.question().press("Enter")

    def elements(self):
        return self.page.locator("*").count()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def tab_to(self, control, key="Tab"):
        """Reach a control by keyboard alone."""
        expect(control).to_be_visible()
        for _ in range(60):
            if control.evaluate("element => element === document.activeElement"):
                return
            self.press(key)
        pytest.fail(f"{key} never reaches {control}")

    def audit(self):
        """What is shown passes every rule of axe-core, and fits the screen's width."""
        if not _AXE.exists():
            pytest.skip("axe-core is not installed: it needs npm")
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(_AXE.read_text(encoding="utf-8"))
        parts = self.page.locator("a, button, input, select, textarea, h1, h2, h3, p, li")
        faults = self.page.evaluate(_VIOLATIONS) + parts.evaluate_all(_OVERHANGING)
        assert not faults, "\n".join(faults)
