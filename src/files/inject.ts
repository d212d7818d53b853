/** `WorkloadProxy` as a filter on YAML text. */
import { groupBy } from '../core/inventory';
import { copy, sameJson } from '../core/json';
import { identityOf } from '../core/manifest';
import { uniqueBy } from '../core/text';
import { configureWorkloads } from '../engine/configure';
import type { Report } from '../engine/report';
import type { WorkloadPlan } from '../platforms/workload/configure';
import type { Input } from './input';
import { replaceDocuments, rewriteDocument, withChanges } from './rewrite';
import { dumpYaml } from './yaml';

export function inject({ sources, origins }: Input, plan: WorkloadPlan): { text: string; reports: readonly Report[] } {
  const { objects, added, reports } = configureWorkloads([...origins.keys()], plan);
  const changes = [...origins].flatMap(([before, origin], index) => {
    const after = objects[index] ?? before;
    return sameJson(copy(before), after) ? [] : { ...origin, after };
  });
  const replacements = new Map(
    [...groupBy(changes, ({ document }) => document)].map(([document, own]) => {
      // Shared anchors can make an edit in place impossible. Then the marker and the leading comments, such as Helm's, stay.
      const head = /^(?:(?:---[ \t]*|[ \t]*#.*|[ \t]*)\r?\n)*/.exec(document.text)?.[0] ?? '';
      const marker = head === '' && document.offset > 0 ? '---\n' : '';
      return [document, rewriteDocument(document, own) ?? marker + head + dumpYaml(withChanges(document, own))];
    }),
  );
  const text = replaceDocuments(sources[0]?.text ?? '', replacements);
  const additions = uniqueBy(
    added.map(({ object }) => object),
    identityOf,
  )
    .map((object) => `---\n${dumpYaml(object)}`)
    .join('');
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  return {
    text: additions === '' ? text : text + (text.endsWith('\n') ? '' : newline) + additions.replaceAll('\n', newline),
    reports,
  };
}
