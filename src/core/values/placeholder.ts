// What envsubst, Kubernetes, Helm, Vault plugins, SOPS and sed scripts replace later. `<local>` is a Windows entry.
const PLACEHOLDER = new RegExp(
  [
    /\$\{[^{}]{1,300}\}/,
    /\$\([^()]{1,300}\)/,
    /\$[A-Z_][A-Z0-9_]{2,}/,
    /\{\{.{0,300}?\}\}/,
    /<(?!local>)[^<>]{1,300}>/,
    /ENC\[[^[\]]+\]/,
    /\bref\+[a-z]+:\/\/[^+\s]{1,300}\+?/,
    /\bvault:[\w/.-]{1,300}#[\w#.-]+/,
    /__[A-Z][A-Z0-9_]{1,100}__/,
    /(?<![^,\s/])[A-Z][A-Z0-9]{0,60}_[A-Z0-9_]{1,100}(?![^,\s@:])/,
  ]
    .map((pattern) => pattern.source)
    .join('|'),
  'g',
);

/** Whether some of a text will be filled in later, which makes it unknown and not wrong. */
export function hasPlaceholder(text: string): boolean {
  return /[$<{_+#[]/.test(text) && text.search(PLACEHOLDER) >= 0;
}

export function replacePlaceholders(text: string, replacement: string): string {
  return hasPlaceholder(text) ? text.replace(PLACEHOLDER, () => replacement) : text;
}
