"""The bundled processes."""
