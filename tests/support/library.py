"""The library's page: its rows, its notice of missing files, and drops from the disk."""


def row(tab, path):
    return _item(tab, tab.locator(".shelf"), path)


def missing(tab, path):
    """A file's line in the notice of those that were not added."""
    return _item(tab, tab.locator(".missing"), path)


def _item(tab, place, path):
    return place.get_by_role("listitem").filter(has=tab.get_by_title(path, exact=True))


def write_files(folder, files):
    """A content of None makes an empty folder."""
    for name, content in files.items():
        path = folder / name
        (path if content is None else path.parent).mkdir(parents=True, exist_ok=True)
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)


def drop(tab, folder, files):
    """Write the files, and drag them onto the page, inside the folders that their names have."""
    write_files(folder, files)
    tops = dict.fromkeys(str(folder / name.split("/")[0]) for name in files)
    data = {"items": [], "files": list(tops), "dragOperationsMask": 1}
    tab.locator("nav a").first.wait_for()
    session = tab.context.new_cdp_session(tab.page)
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": 150, "y": 400, "data": data})


def stored(api, collection=None):
    """The collection's documents, by path."""
    items = api.get("/documents", collection=collection or api.collection or "default", limit=1000)[
        "items"
    ]
    return {d["member_path"] or d["source_path"] or d["filename"]: d for d in items}
