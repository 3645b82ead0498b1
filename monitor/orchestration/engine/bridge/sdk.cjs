// What a process gets when it imports @a5c-ai/babysitter-sdk.
const definitions = new Map();

const isText = (value) => typeof value === 'string' && value.trim() !== '';

function define(id, definition, defaults = {}) {
  if (!isText(id)) throw new TypeError('defineTask needs an id');
  const make = typeof definition === 'function' ? definition : () => definition;
  const { kind, description, inputSchema, outputSchema, labels } = defaults;
  definitions.set(id.trim(), { id: id.trim(), kind, description, labels: labels ?? [] });
  return Object.freeze({
    id: id.trim(),
    async build(args, task) {
      const built = await make(args, task);
      const given = Object.entries(built ?? {}).filter(([, value]) => value !== undefined);
      const all = [built?.labels, labels].flat().filter(isText);
      const own = { ...Object.fromEntries(given), labels: all.length ? [...new Set(all)] : undefined };
      const ownSchema = built?.[built.kind]?.outputSchema;
      return { kind, description, inputSchema, outputSchema: ownSchema ? undefined : outputSchema, ...own };
    },
  });
}

// The one-object form has either a `run` function, or the definition's own fields.
function defineFromObject({ id, name, run, inputs, outputs, source, ...fields }) {
  const defaults = { ...fields, inputSchema: inputs, outputSchema: outputs };
  return define(id ?? name, run ?? fields, defaults);
}

exports.defineTask = (first, ...rest) =>
  first && typeof first === 'object' ? defineFromObject(first) : define(first, ...rest);

// Tasks are never looked up by id, so two of them may share one.
exports.globalTaskRegistry = {
  definitions,
  hasTask: (id) => definitions.has(id),
  getDefinition: (id) => definitions.get(id),
  listDefinitions: () => [...definitions.values()],
  clear: () => definitions.clear(),
};
