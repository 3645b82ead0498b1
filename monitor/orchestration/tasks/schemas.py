"""Checks a value against an `outputSchema`, as people write them."""

from monitor.orchestration.store.values import Json

_TYPES = ("array", "boolean", "integer", "null", "number", "object", "string")
_ONE = ("items", "additionalProperties", "not", "contains", "if", "then", "else")
_BY_NAME = ("properties", "patternProperties", "$defs", "definitions")
_LISTS = ("allOf", "anyOf", "oneOf", "prefixItems")


def misfit(value: Json, schema: Json) -> str | None:
    from jsonschema import Draft202012Validator, exceptions, validators
    from referencing import Registry

    try:
        usable = _meant(schema)
        kind = validators.validator_for(usable, Draft202012Validator)
        validator = kind(usable, registry=Registry())  # empty, so that a $ref fetches nothing
        error = exceptions.best_match(validator.iter_errors(value))
    except Exception as broken:  # jsonschema raises whatever a malformed schema leads to
        return f"its outputSchema cannot be used: {str(broken).partition(chr(10))[0][:200]}"
    return (
        error and f"the value does not fit outputSchema at {error.json_path}: {error.message[:300]}"
    )


def _meant(schema: Json) -> Json:
    """Without what is not JSON Schema, such as `type: any`. The rest is still checked."""
    if isinstance(schema, str):
        schema = {"type": schema}
    if not isinstance(schema, dict):
        return schema is not False
    kept = dict(schema)
    types = kept.get("type")
    if not all(each in _TYPES for each in (types if isinstance(types, list) else [types])):
        kept.pop("type", None)
    elif kept.get("nullable") is True:
        kept["type"] = [*(types if isinstance(types, list) else [types]), "null"]
    for name in ("required", "enum", *_LISTS):
        if not isinstance(kept.get(name), list):
            kept.pop(name, None)
    if isinstance(kept.get("items"), list) and "$schema" not in kept:
        kept["prefixItems"] = kept.pop("items")
    for name, given in list(kept.items()):
        if name in _BY_NAME:
            named = given.items() if isinstance(given, dict) else ()
            kept[name] = {key: _meant(each) for key, each in named}
        elif name in _LISTS or name in _ONE:
            kept[name] = list(map(_meant, given)) if isinstance(given, list) else _meant(given)
    return kept
