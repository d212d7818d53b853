import type { IConstruct } from 'constructs';
import type { Finding } from '../core/documents';

/** A finding, and the path of the construct that has it. */
export interface ConstructFinding extends Finding {
  readonly construct: string;
}

const sources = new WeakMap<IConstruct, () => readonly Finding[]>();

export function reportFindings(construct: IConstruct, findings: () => readonly Finding[]): void {
  sources.set(construct, findings);
}

/** The findings of every construct of this package under a scope, such as the app, as the objects are now. */
export function findingsOf(scope: IConstruct): ConstructFinding[] {
  return scope.node.findAll().flatMap(
    (each) =>
      sources
        .get(each)?.()
        .map((finding) => ({ ...finding, construct: each.node.path })) ?? [],
  );
}
