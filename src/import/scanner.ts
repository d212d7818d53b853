/** A second look at what is about to go into Git, with secretlint's recommended rules. */
import { countBelow, replacePlaceholders } from '../core/values';

/** Those of some texts in which it finds a secret. */
export async function flaggedAmong(texts: readonly string[]): Promise<Set<string>> {
  const { lintSource } = await import('@secretlint/core');
  const { rules } = await import('@secretlint/secretlint-rule-preset-recommend');
  // A login whose password is a placeholder would look like any other.
  const parts = texts.map(
    (text) =>
      `${replacePlaceholders(text, '\0')
        .replace(/[^\s/]*\0@/g, '')
        .replaceAll('\0', '')}\n`,
  );
  let end = 0;
  const ends = parts.map(({ length }) => (end += length));
  // No comment in the input may switch a rule off.
  const scanning = rules.filter(({ meta }) => meta.type === 'scanner').map((rule) => ({ id: rule.meta.id, rule }));
  const { messages } = await lintSource({
    source: { content: parts.join(''), filePath: 'manifests.yaml', contentType: 'text' },
    options: { config: { rules: scanning }, noPhysicFilePath: true },
  });
  return new Set(messages.flatMap(({ range: [start] }) => texts[countBelow(ends, start + 1)] ?? []));
}
