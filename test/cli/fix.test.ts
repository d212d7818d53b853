import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { cli } from '../support/cli';
import { fixture, incident, read, scratch } from '../support/files';
import { mendedText as mended } from '../support/inputs';

test.each([
  'install-config-spaces-in-noproxy',
  'install-config-vcenter-not-exempt',
  'kubeadm-drop-in-without-restart',
  'kubeadm-percent-in-systemd-drop-in',
  'kubeadm-service-cidr-not-exempt',
  'openshift-proxy-ca-wrong-key',
  'openshift-proxy-wildcard-domain',
  'vks-https-scheme-for-plain-proxy',
  'workload-node-ignores-cidr',
  'workload-trailing-dot-not-exempt',
])('%s becomes its good manifest, byte for byte', (name) => {
  expect(mended(incident(name))).toBe(incident(name, 'good'));
});

test.each([
  'hostedcluster-api-address-in-service-network',
  'hostedcluster-proxy-ca-expired',
  'workload-proxy-password-in-manifest',
])('%s has no safe remedy, and stays', (name) => {
  expect(mended(incident(name))).toBe(incident(name));
});

test.each([
  [
    'a template, whose machines stay',
    'lone-template',
    /KubeadmConfigTemplate fleet\/workers does not update all of its running nodes and pods.*Give it a new name/,
  ],
  [
    'a ConfigMap, which running pods have read',
    'shared-list',
    /Deployment shop\/sync does not update all of its running nodes and pods.*running pods keep/,
  ],
])('a fix of %s is said to do what diff says', (_, name, said) => {
  const text = read(fixture(`inputs/${name}.yaml`));
  const cwd = scratch({ 'old.yaml': text, 'new.yaml': text });
  expect(cli(['check', '--fix', 'new.yaml'], { cwd }).stderr).toMatch(said);
  expect(cli(['diff', 'old.yaml', 'new.yaml', '--fail-on', 'not-delivered'], { cwd }).code).toBe(1);
});

test('a mirror may be public, so it is reported and left to a person', () => {
  const text = incident('hostedcluster-api-tunnelled-through-proxy', 'good').replace(
    /^spec:\n/m,
    '$&  imageContentSources: [{ source: quay.io, mirrors: [mirror.example.org/ocp] }]\n',
  );
  expect(cli(['check', '-'], { input: text }).stdout).toContain('Add mirror.example.org');
  expect(mended(text)).toBe(text);
});

const VKS = incident('vks-api-endpoint-not-exempt').replace(/ {12}noProxy:[^]*/, '');
const HOSTED = incident('hostedcluster-api-tunnelled-through-proxy').replace(/ {6}noProxy:.*\n/, '');

test.each([
  [
    VKS,
    'noProxy:\n            - a # why\n\n            # the end\n',
    'noProxy:\n            - a # why\n            - 10.60.4.10\n\n            # the end\n',
  ],
  [VKS, "noProxy: [ 'a' ] # why", "noProxy: [ 'a', '10.60.4.10' ] # why"],
  [VKS, 'noProxy: []\n', 'noProxy: ["10.60.4.10"]\n'],
  [VKS, 'noProxy:\n', 'noProxy: ["10.60.4.10"]\n'],
  [VKS, '# none\n', 'noProxy:\n              - 10.60.4.10\n            # none\n'],
  [HOSTED, "noProxy: '.corp.example' # why\n", "noProxy: '.corp.example,172.20.0.1' # why\n"],
  [
    HOSTED,
    'noProxy: >-\n        *.corp.example,\n        A.test\n',
    'noProxy: >-\n        .corp.example,a.test,172.20.0.1\n',
  ],
  [HOSTED, 'noProxy: "kubernetes;\\x41.test,,.corp.example,"\n', 'noProxy: "kubernetes,a.test,.corp.example"\n'],
])('style %# is kept', (head, before, after) => {
  const indent = head === VKS ? ' '.repeat(12) : ' '.repeat(6);
  expect(mended(head + indent + before)).toBe(head + indent + after);
});

test('JSON stays JSON', () => {
  const json = (list) =>
    `{\n  "apiVersion": "config.openshift.io/v1",\n  "kind": "Proxy",\n  "metadata": {"name": "cluster"},\n  "spec": {"httpsProxy": "http://p:1", "noProxy": "${list}"}\n}\n`;
  expect(mended(json('*.a.test'))).toBe(json('.a.test'));
});

test('a list that another object shares through an anchor is left alone', () => {
  const item = (text, list) => `- ${text}            noProxy: ${list}`.replaceAll('\n', '\n  ') + '\n';
  const text = `kind: List\nitems:\n${item(VKS, '&list [10.60.5.0/24]')}${item(VKS.replace('10.60.4.10', '10.60.5.1').replace('orders', 'other'), '*list')}`;
  expect(mended(text)).toBe(text);
});

test('the command keeps the encoding, the line ends, the mode and a link, and says what will roll', () => {
  const saved = (text) => Buffer.from(`\ufeff# caf\xe9\n${text}`.replaceAll('\n', '\r\n'), 'utf16le');
  const bad = incident('vks-api-endpoint-not-exempt');
  const cwd = scratch({ 'real.txt': saved(bad), 'good.yaml': incident('openshift-proxy-wildcard-domain', 'good') });
  chmodSync(join(cwd, 'real.txt'), 0o640);
  symlinkSync('real.txt', join(cwd, 'link.yaml'));
  const untouched = statSync(join(cwd, 'good.yaml')).ino;

  expect(cli(['check', '--fix', '.'], { cwd })).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/Fixed link\.yaml.*Add 10\.60\.4\.10.*\n.*Cluster team-a\/orders rolls its nodes/),
  });
  expect(readFileSync(join(cwd, 'real.txt'))).toEqual(saved(`${bad}              - 10.60.4.10\n`));
  expect([statSync(join(cwd, 'real.txt')).mode & 0o777, lstatSync(join(cwd, 'link.yaml')).isSymbolicLink()]).toEqual([
    0o640,
    true,
  ]);
  expect([statSync(join(cwd, 'good.yaml')).ino, readdirSync(cwd).length]).toEqual([untouched, 3]);
  expect([cli(['check', '--fix', '.'], { cwd }).stderr, read(cwd, 'good.yaml')]).toEqual([
    '',
    incident('openshift-proxy-wildcard-domain', 'good'),
  ]);
});
