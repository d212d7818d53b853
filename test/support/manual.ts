import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { read, ROOT } from './files';

export const PAGES = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)];

/** The fenced blocks of one language, each with the `text` block that follows it, if any. */
export function blocksOf(language, pages = PAGES) {
  const pattern = new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\`\\n(?:\\n\`\`\`text\\n([^]*?)^\`\`\`)?`, 'gm');
  return pages.flatMap((page) =>
    [...read(ROOT, page).matchAll(pattern)].map(([, code, output]) => ({ page, code, output })),
  );
}
