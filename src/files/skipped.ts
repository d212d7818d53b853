/** What a walk passes over: the inputs of tests, and templates. */
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Source } from './source';

const FIXTURES = /^(test[-_]?(data|fixtures?|cases|files|resources)|fixtures?|golden|molecule|__\w+__)$/i;
/** An environment may have one of these names too. */
const TESTS = /^(tests?|e2e|(e2e|unit|integration)[-_]tests?)$/i;
const HOLDS_ENVIRONMENTS = /^(clusters?|env(ironment)?s?|overlays|stages|sites|namespaces|tenants|inventor(y|ies))$/i;
const ENVIRONMENT = /(^|[-_])(prod(uction)?|prd|live|preprod|stag(e|ing)|stg|dev(elopment)?|qa|uat)\d*([-_]|$)/i;
const PROGRAM = /^(go\.mod|package\.json|pom\.xml|Cargo\.toml|pyproject\.toml|Chart\.yaml)$|\.(go|py|[jt]s|bats)$/;

/** `values_test.yaml` may be for an environment, so it takes a test's source next to it. */
export function isTestFile(name: string, siblings: readonly string[]): boolean {
  if (/_test\.(ya?ml|json)$/.test(name)) return siblings.some((each) => /_test\.(go|py)$/.test(each));
  return /[._]test\.sh$|\.(golden|bats)$/.test(name);
}

export function hasTestName(folder: string): boolean {
  return FIXTURES.test(basename(folder)) || TESTS.test(basename(folder));
}

/** `own` are the names within the folder, and `siblings` those next to it. In doubt it is checked. */
export function isTestFolder(path: string, own: readonly string[], siblings: readonly string[]): boolean {
  const name = basename(path);
  if (FIXTURES.test(name) || (name === 'ci' && siblings.includes('Chart.yaml'))) return true;
  if (!TESTS.test(name) || HOLDS_ENVIRONMENTS.test(basename(dirname(path)))) return false;
  if (siblings.some((each) => !each.includes('.') && ENVIRONMENT.test(each)))
    return own.some((each) => PROGRAM.test(each));
  return name.toLowerCase() !== 'test' || [...own, ...siblings].some((each) => PROGRAM.test(each));
}

/** The folder of the chart that has a file among its templates. */
export function chartOf(file: string): string | undefined {
  const folder = dirname(file);
  if (folder === file) return undefined;
  const isChart = basename(folder) === 'templates' && existsSync(join(dirname(folder), 'Chart.yaml'));
  return isChart ? dirname(folder) : chartOf(folder);
}

export function howToRender({ name, text }: Source): string {
  const chart = name === '<stdin>' && text.includes('.Values') ? 'CHART' : chartOf(name);
  return chart === undefined
    ? 'Render it first, and check the result.'
    : `Render it first, and check the result: helm template ${chart} | cdk8s-noproxy check -`;
}
