"""Print the API's OpenAPI schema with no server running. The page's types are made from it."""

import json
from types import SimpleNamespace

from app.api.application import create_app
from app.config import Settings

if __name__ == "__main__":
    # Routes use the rest of a runtime only when they are called.
    runtime = SimpleNamespace(settings=Settings.model_construct())
    print(json.dumps(create_app(runtime).openapi()))
