/** Each platform's routes and how grave their loss is. The laws cannot hold these: they take them from the readers. */
import { loadAll } from 'js-yaml';
import { readTopologies } from '../../src/audit/read';
import { createInventory } from '../../src/core/documents';
import { formatDestination } from '../../src/core/network';
import { synth } from '../support/clusters';
import { incident } from '../support/files';
import { expectGolden } from './golden';
import { CHARTS } from './inputs';

const generated = (name) => [name, () => synth(CHARTS[name]).objects];
const written = (name) => [name, () => loadAll(incident(name, 'good'))];

function line({ severity, way, from, to, destination, otherwise, mayBePublic, isPrecaution }) {
  const route = `${from} -> ${to} at ${formatDestination(destination)}${mayBePublic ? ' (may be public)' : ''}`;
  return `  ${severity.padEnd(7)} ${way.padEnd(6)} ${route}: ${isPrecaution ? 'harmless, as ' : ''}${otherwise}\n`;
}

function table(objects) {
  return readTopologies(createInventory(objects), {})
    .flatMap(({ settings }) => settings)
    .map(({ label, routes, platformEntries }) => {
      const added = platformEntries.length > 0 ? `, to which the platform adds ${platformEntries.join(' ')}` : '';
      return `${label}${added}\n${routes.map(line).join('')}`;
    })
    .join('');
}

test.each([
  ['hypershift', ['hosted-kubevirt', 'hosted-agent', 'hosted-aws', 'hosted-azure', 'hosted-tunnel'].map(generated)],
  ['vks', ['vks-v1beta2', 'vks-password'].map(generated)],
  [
    'kubeadm',
    [
      ...['kubeadm-v1beta2', 'kubeadm-external', 'kubeadm-machines-unknown-1.30'].map(generated),
      written('kubeadm-webhooks-svc-suffix-not-exempt'),
    ],
  ],
  ['openshift', ['install-config-vcenter-not-exempt', 'openshift-proxy-wildcard-domain'].map(written)],
  ['workload', [generated('workload-add'), written('subscription-override-drops-noproxy')]],
])('the routes of %s', (platform, cases) => {
  expectGolden(`routes-${platform}.txt`, cases.map(([name, objects]) => `# ${name}\n${table(objects())}`).join('\n'));
});
