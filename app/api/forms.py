"""Read a multipart upload."""

from typing import Any

from fastapi import Request
from pydantic import ValidationError
from starlette.datastructures import UploadFile

from app.api.gate import file_too_large
from app.errors import InvalidInput
from app.service.faults import invalid
from app.service.uploads import Form, SentFile
from mulu.types import VersionForm


async def read_upload(request: Request, shape: type[Form], megabytes: int) -> SentFile[Form]:
    """Read the file and the fields beside it. ``megabytes`` is the most that the file may be."""
    try:
        form = await request.form(max_files=1, max_fields=20)
    except ValueError as error:
        raise InvalidInput(f"The multipart body is malformed: {error}") from None
    try:
        file = form.get("file")
        if not isinstance(file, UploadFile):
            raise InvalidInput("Send the file as the multipart field `file`: curl -F file=@PATH.")
        if (file.size or 0) > megabytes << 20:
            raise file_too_large(megabytes)
        fields = shape.model_validate({k: v for k, v in form.items() if k != "file" and v != ""})
        return SentFile(file.filename or "", await file.read(), fields)
    except ValidationError as error:
        raise invalid(error.errors()) from None
    finally:
        await form.close()


def form_schema(shape: type[VersionForm]) -> dict[str, Any]:
    """Describe, for the OpenAPI schema, a body that ``read_upload`` reads."""
    properties = {
        name: {"type": "integer" if field["anyOf"][0].get("type") == "integer" else "string"}
        | ({"description": field["description"]} if "description" in field else {})
        for name, field in shape.model_json_schema()["properties"].items()
    }
    properties["file"] = {"type": "string", "format": "binary"}
    schema = {"type": "object", "required": ["file"], "properties": properties}
    return {
        "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}
    }
