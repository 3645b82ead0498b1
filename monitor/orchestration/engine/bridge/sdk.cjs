// What a process gets when it imports @a5c-ai/babysitter-sdk.
exports.defineTask = (id, definition) => {
  if (typeof id !== 'string' || !id.trim()) throw new TypeError('defineTask needs an id');
  const build = typeof definition === 'function' ? definition : () => definition;
  return Object.freeze({
    id: id.trim(),
    async build(args, task) {
      const built = await build(args, task);
      return { ...built, labels: built?.labels?.filter((label) => label && typeof label === 'string') };
    },
  });
};
