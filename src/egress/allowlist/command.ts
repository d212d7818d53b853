import { assertOptions } from '../../audit/analyze';
import type { InputOptions } from '../../files/input';
import type { ReadOptions } from '../../model';
import { colorsFor, EXIT, note, print, printJson } from '../../terminal';
import { loadEgress } from '../load';
import { allowlistOf, grantsOf } from '.';
import { allowlistAsCsv, allowlistAsMarkdown, allowlistAsText } from './report';
import { allowlistAsSquid, SITE_SOURCES } from './squid';

interface Options extends ReadOptions, InputOptions {
  readonly format: 'text' | 'json' | 'csv' | 'markdown' | 'squid';
  readonly cluster?: string;
}

export async function run(paths: string[], options: Options): Promise<number> {
  const { format } = options;
  assertOptions(options);
  const egress = await loadEgress(paths, options);
  const allowlist = allowlistOf(egress);
  const grants = format === 'squid' ? grantsOf(egress) : [];
  const reports = {
    text: () => allowlistAsText(allowlist, colorsFor(process.stdout)),
    csv: () => allowlistAsCsv(allowlist),
    markdown: () => allowlistAsMarkdown(allowlist),
    squid: () => allowlistAsSquid(allowlist, grants),
  };
  if (format === 'json') printJson(allowlist);
  else print(reports[format]().join('\n'));
  if (format === 'csv') for (const sentence of allowlist.incomplete) note(`info: ${sentence}`);
  if (grants.some(({ sources }) => sources.length === 0))
    note(
      `warning: some sources are not known. Define the acl ${SITE_SOURCES} above these rules, or Squid does not start.`,
    );
  return EXIT.clean;
}
