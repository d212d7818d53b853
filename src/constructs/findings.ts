import { Construct, type IConstruct } from 'constructs';
import { type Diagnostic, type Finding, toFinding } from '../core/documents';

/** A finding, and the path of the construct that has it. */
export interface ConstructFinding extends Finding {
  readonly construct: string;
}

const sources = new WeakMap<IConstruct, () => readonly Diagnostic[]>();

export function reportFindings(construct: IConstruct, diagnostics: () => readonly Diagnostic[]): void {
  sources.set(construct, diagnostics);
}

const ownFindings = (construct: IConstruct): Finding[] => sources.get(construct)?.().map(toFinding) ?? [];

export abstract class AuditedConstruct extends Construct {
  /** What the rules say about its objects as they are now. Acknowledged findings are left out. */
  get findings(): readonly Finding[] {
    return ownFindings(this);
  }
}

/** The findings of every construct of this package under a scope, such as the app, as the objects are now. */
export function findingsOf(scope: IConstruct): ConstructFinding[] {
  return scope.node
    .findAll()
    .flatMap((each) => ownFindings(each).map((own) => ({ ...own, construct: each.node.path })));
}
