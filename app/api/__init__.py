"""The HTTP interface. Routes and adapters parse, call one operation of `service`, and render."""
