"""The base of requests in another program's protocol."""

from pydantic import BaseModel, ConfigDict, model_validator


class ForeignBody(BaseModel):
    """A request in another program's protocol: an unknown field is ignored, and null is absent."""

    model_config = ConfigDict(allow_inf_nan=False, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, fields: object) -> object:
        if isinstance(fields, dict):
            return {name: value for name, value in fields.items() if value is not None}
        return fields
