import { assertOptions } from '../../audit/analyze';
import { EXIT, note, printReport } from '../../terminal';
import { loadEgress, type SiteOptions } from '../sites';
import { allowlistOf, grantsOf } from '.';
import { allowlistAsCsv, allowlistAsMarkdown, allowlistAsSquid, allowlistAsText, SITE_SOURCES } from './report';

type Options = SiteOptions & { readonly format: 'text' | 'json' | 'csv' | 'markdown' | 'squid' };

export async function run(paths: string[], { format, ...options }: Options): Promise<number> {
  assertOptions(options);
  const egress = await loadEgress(paths, options);
  const allowlist = allowlistOf(egress);
  const grants = format === 'squid' ? grantsOf(egress) : [];
  printReport(format, allowlist, {
    text: (colors) => allowlistAsText(allowlist, colors),
    csv: () => allowlistAsCsv(allowlist),
    markdown: () => allowlistAsMarkdown(allowlist),
    squid: () => allowlistAsSquid(allowlist, grants),
  });
  if (format === 'csv') for (const sentence of allowlist.incomplete) note(`info: ${sentence}`);
  if (grants.some(({ sources }) => sources.length === 0))
    note(
      `warning: some sources are not known. Define the acl ${SITE_SOURCES} above these rules, or Squid does not start.`,
    );
  return EXIT.clean;
}
