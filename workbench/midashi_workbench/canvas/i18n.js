// Messages in the viewer's language, from the catalogue that Python uses too.

const response = await fetch(new URL("/api/messages", import.meta.url));
const catalogue = new Map(Object.entries(await response.json()));

const filled = (text, values) => text.replace(/\{(\w+)\}/g, (_, name) => values[name]);

export const t = (message, values = {}) => filled(catalogue.get(message) ?? message, values);

export function tn(singular, plural, count, values = {}) {
  const text = catalogue.get(singular) ?? (count === 1 ? singular : plural);
  return filled(text, { ...values, count: count.toLocaleString("en") });
}
