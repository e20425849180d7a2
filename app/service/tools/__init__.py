"""The tools that an agent or Mulu's own chat model is offered, defined once for both.

A tool is a typed function from a ``ToolCall`` and its own arguments to a ``Result``. Its name,
docstring and parameters are what a model is shown. To add one, write it and list it in
``registry.py``.
"""
