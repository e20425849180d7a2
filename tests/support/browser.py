"""Headless Chromium on Mulu's page, watched for errors, policy violations and outside requests."""

import json

from playwright.sync_api import expect

PATIENCE = 60_000  # milliseconds; only a failing test waits that long
expect.set_options(timeout=PATIENCE)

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
        self.page = self._context.new_page()
        self.page.on("console", lambda m: m.type == "error" and self._complaints.append(m.text))
        self.page.on("pageerror", lambda error: self._complaints.append(error.stack or str(error)))
        self.page.on("request", self._check_origin)

    def __getattr__(self, name):
        return getattr(self.page, name)

    def _check_origin(self, request):
        if not request.url.removeprefix("blob:").startswith(f"{self.url}/"):
            self._complaints.append(f"A request left the site: {request.url}")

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
