import { analyze, assertOptions } from '../audit/analyze';
import { atLeast, rootOf, SEVERITIES, type Severity } from '../core/documents';
import { formatPath, InputError, printable, quote, suggest } from '../core/values';
import { inventoryOf, readInput } from '../files/input';
import { formatUnreadable } from '../files/source';
import type { ReadOptions } from '../model';

/** The `properties` of the plugin in cdk8s.yaml. */
export interface NoProxyValidationProps extends ReadOptions {
  /**
   * The mildest finding that fails the synth.
   * @default 'error'
   */
  readonly failOn?: Severity;
}

/** The part of cdk8s-cli's ValidationContext that is used, so that the package need not depend on the CLI. */
interface ValidationContext {
  readonly manifests: readonly string[];
  readonly report: {
    addViolation(violation: {
      ruleName: string;
      recommendation: string;
      fix: string;
      violatingResources: { resourceName: string; locations: string[]; manifestPath: string }[];
    }): void;
    submit(status: 'success' | 'failure'): void;
  };
}

/** Runs `check` on everything that `cdk8s synth` writes, whichever constructs made it. */
export class NoProxyValidation {
  constructor(private readonly props: NoProxyValidationProps = {}) {
    assertOptions(props);
    const { failOn = 'error' } = props;
    if (!SEVERITIES.includes(failOn))
      throw new InputError(`failOn cannot be ${quote(String(failOn))}. ${suggest(String(failOn), SEVERITIES)}`);
  }

  validate({ manifests, report }: ValidationContext): Promise<void> {
    const input = readInput(manifests, { takesEmpty: true });
    if (input.unreadable.length > 0)
      return Promise.reject(new InputError(input.unreadable.map(formatUnreadable).join('\n')));

    const { failOn = 'error' } = this.props;
    const { diagnostics } = analyze(inventoryOf(input), this.props);
    for (const { rule, severity, message, fix, object, place } of diagnostics) {
      if (severity === 'info' && failOn !== 'info') continue;
      const manifestPath = (place && input.origins.get(rootOf(place.object))?.document.source.name) ?? '';
      const locations = [printable(formatPath(place?.path ?? []))];
      const violatingResources = [{ resourceName: printable(object?.name ?? ''), locations, manifestPath }];
      const recommendation = printable(`${severity}: ${message}`);
      report.addViolation({ ruleName: rule, recommendation, fix: printable(fix), violatingResources });
    }
    report.submit(diagnostics.some(({ severity }) => atLeast(severity, failOn)) ? 'failure' : 'success');
    return Promise.resolve();
  }
}
