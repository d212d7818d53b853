/** The commands and their flags. Each command's code is loaded only when it is called. */
import { join } from 'node:path';
import { Argument, Command, Option } from 'commander';
import { SEVERITIES } from '../core/documents';
import { splitEntries } from '../core/network';
import { InputError, LimitError } from '../core/values';
import { EXPORT_FORMATS, POLICY_FORMATS } from '../export/format-names';
import { FLEET_KINDS, QUESTIONS, TEMPLATES } from '../init/questions';
import { IMPACTS } from '../model';
import { widthOf, withoutArguments, wrap } from '../terminal';
import { PACKAGE, PACKAGE_ROOT } from '../terminal/package-info';

type Run = (...parameters: never[]) => number | Promise<number>;

function choice(flags: string, description: string, choices: readonly string[], fallback?: string): Option {
  return new Option(flags, description).choices(choices).default(fallback);
}

/** Commander takes a flag that starts with `--no-` for the negation of another. */
function text(flags: string, description: string): Option {
  return Object.assign(new Option(flags, description), { negate: false });
}

function list(flags: string, description: string): Option {
  return text(flags, description).argParser((value, earlier: string[] = []) => [...earlier, ...splitEntries(value)]);
}

function repeatable(flags: string, description: string): Option {
  return text(flags, `${description}; repeatable`).argParser((value, earlier: string[] = []) => [...earlier, value]);
}

function format(...others: string[]): Option {
  return choice('--format <format>', 'the report', ['text', 'json', ...others], 'text');
}

const EXCLUDE = repeatable('--exclude <glob>', 'leave these paths out, as a .gitignore would');
const OPERATOR_VERSION = text(
  '--operator-version <version>',
  "the HyperShift operator's, such as 4.22; without it both of its rules are applied",
);
const BALANCERS = list(
  '--load-balancers <cidrs>',
  'where API servers get their addresses, for clusters that do not say',
);
/** For each command that derives routes from paths. */
const READING = [EXCLUDE, OPERATOR_VERSION, BALANCERS];
const CLUSTER = text('--cluster <name>', 'the cluster of the fleet, as name or namespace/name').makeOptionMandatory();
const ONLY_CLUSTER = text('--cluster <name>', 'only this cluster, as name or namespace/name');
const CLIENTS = list('--clients <ids>', 'the clients to spell the list for, such as go,curl');

/** The help of each command shows those that call it. */
const EXAMPLES = [
  'kubectl get hostedclusters -A -o yaml | cdk8s-noproxy check -',
  'kubectl get clusters,kubeadmcontrolplanes,machinedeployments,kubeadmconfigtemplates -A -o yaml | cdk8s-noproxy check -',
  'cdk8s-noproxy check . --exclude test/',
  'cdk8s-noproxy check --fix --dry-run clusters/',
  'cdk8s-noproxy explain dist/',
  'journalctl -u kubelet -u containerd | cdk8s-noproxy explain --log - fleet.yaml',
  'cdk8s-noproxy explain --no-proxy 10.96.0.0/12,.svc --url https://10.96.0.1',
  'cdk8s-noproxy init vks my-cluster --http-proxy http://proxy.example.com:8080 --ca proxy-ca.pem',
  'kubectl get hostedclusters,nodepools,configmaps -n clusters -o yaml | cdk8s-noproxy import - --out fleet',
  'cdk8s-noproxy synth fleet.yaml --out dist',
  'cdk8s-noproxy diff dist/ fleet.yaml --fail-on unknown',
  'cdk8s-noproxy allowlist fleet.yaml add-ons/ --format csv',
  'cdk8s-noproxy probe fleet.yaml --cluster blue',
  'cdk8s-noproxy probe --proxy http://proxy.example.com:8080 --ca proxy-ca.pem --image quay.io/team/app:1',
  'cdk8s-noproxy export fleet.yaml --cluster blue --format shell',
  'helm template shop ./chart | cdk8s-noproxy inject fleet.yaml --cluster blue',
  'helm template shop ./chart | cdk8s-noproxy inject fleet.yaml --cluster blue --component proxy/',
];

const EXIT_CODES =
  'Exit codes: 0 clean, 1 a finding or an impact at or above --fail-on, a new error in diff or a failed probe, 2 wrong usage or unreadable input.';

/** On a narrow terminal, with backslashes, so that they can still be copied. */
function examplesOf(command: string): string[] {
  const own = EXAMPLES.filter((example) => example.includes(`cdk8s-noproxy ${command} `));
  return own.map((example) => wrap(example, '  $ ', '    ', widthOf() - 2).join(' \\\n'));
}

export function createProgram(): Command {
  const program = new Command(PACKAGE.name)
    .description('Generates, checks and explains the proxy settings of Kubernetes clusters.')
    .version(PACKAGE.version)
    .exitOverride()
    .configureOutput({ outputError: (message, write) => write(withoutArguments(message)) })
    .showHelpAfterError('Add --help for the usage and an example.')
    .addHelpText('after', () =>
      ['', ...wrap(EXIT_CODES), '', ...wrap(`The manual starts at ${join(PACKAGE_ROOT, 'README.md')}`)].join('\n'),
    );
  const add = (usage: string, description: string, load: () => Promise<{ run: Run }>, options: Option[]): Command => {
    const command = program.command(usage).description(description);
    options.forEach((option) => command.addOption(option));
    return command
      .addHelpText('after', () => `\nExample:\n${examplesOf(command.name()).join('\n')}`)
      .action(async (...parameters: unknown[]) => {
        try {
          process.exitCode = await (await load()).run(...(parameters as never[]));
        } catch (error) {
          if (!(error instanceof LimitError)) throw error;
          // The engine knows no files, so its error for too large an input gets their names here.
          throw new InputError(`${command.args.slice(0, 5).join(', ')}: ${error.message}`);
        }
      });
  };

  const check = 'find the outages in files, folders, or - for standard input';
  add('check <paths...>', check, () => import('../check/command.js'), [
    format('sarif', 'github'),
    choice('--fail-on <severity>', 'the mildest finding that gives exit code 1', SEVERITIES, 'error'),
    text('--fix', 'mend in place what has one safe remedy'),
    text('--dry-run', 'with --fix: show the edits as a diff, and write nothing'),
    text('--verbose', 'list each file and setting that was not checked'),
    ...READING,
  ]);
  const explain = 'say why each entry is there, which way a host goes, or what an error means';
  add('explain [paths...]', explain, () => import('../explain/command.js'), [
    text('--url <url>', 'show which way each client sends this URL or host'),
    text('--log <file>', 'say what the errors in a log mean; - for standard input'),
    ONLY_CLUSTER,
    text('--no-proxy <list>', 'a list to try --url on, in the place of paths'),
    format('markdown'),
    ...READING,
  ]);
  add('init', 'start a project that synthesizes at once', () => import('../init/command.js'), [
    choice('--kind <kind>', `for a fleet, the kind of its first cluster; ${FLEET_KINDS[0]} unless given`, FLEET_KINDS),
    ...Object.values(QUESTIONS).map(({ flag, prompt }) => text(flag, prompt)),
    text('--yes', 'ask nothing, and write marked example values'),
  ])
    .addArgument(new Argument('<template>', 'what to start').choices([...TEMPLATES, 'fleet']))
    .argument('[folder]', 'where to write it', '.');
  add('synth <fleet>', 'write one file for each cluster of a fleet file', () => import('../fleet/synth.js'), [
    text('--out <folder>', 'where to write').default('dist'),
    text('--prune', 'remove the files of clusters that have left the fleet'),
  ]);
  const importing = 'write a fleet file for clusters that already run, from their manifests or a dump';
  add('import <paths...>', importing, () => import('../import/command.js'), [
    text('--out <folder>', 'where to write').makeOptionMandatory(),
    EXCLUDE,
  ]);

  const diff = 'say what changes between manifests, folders or fleet files, and whether that rolls nodes';
  add('diff <old> <new>', diff, () => import('../diff/command.js'), [
    format('markdown'),
    choice('--fail-on <impact>', 'the mildest impact that gives exit code 1, as a new error always does', IMPACTS),
    EXCLUDE,
    OPERATOR_VERSION,
  ]);
  const allowing = 'list what the proxy and the firewall must allow';
  add('allowlist <paths...>', allowing, () => import('../egress/allowlist/command.js'), [
    format('csv', 'markdown', 'squid'),
    ONLY_CLUSTER,
    ...READING,
  ]);
  const probing = 'ask the real proxy whether it lets through all that is needed';
  add('probe [paths...]', probing, () => import('../egress/probe/command.js'), [
    ONLY_CLUSTER,
    text('--proxy <url>', 'the proxy to ask, in the place of paths; by default that of https_proxy'),
    text('--ca <file>', "the bundle to verify with, in the place of the manifests'"),
    repeatable('--url <url>', 'try just this'),
    repeatable('--image <reference>', 'walk just this pull'),
    text('--direct', "also dial the direct routes' single hosts"),
    text('--timeout <seconds>', 'the limit of each request').default('8'),
    format(),
    EXCLUDE,
  ]);
  const exporting = "write a cluster's settings for things outside Kubernetes manifests";
  add('export <fleet>', exporting, () => import('../export/command.js'), [
    CLUSTER,
    choice('--format <format>', 'who reads it', [...EXPORT_FORMATS, ...POLICY_FORMATS]).makeOptionMandatory(),
    CLIENTS,
    text('--docker-bridge <cidr>', 'also cover this subnet, as addresses for clients that are blind to CIDRs'),
    repeatable('--manifests <path>', 'for a policy: the Namespaces that opt in, and the Services'),
    text('--kubernetes-version <version>', "for a policy: the cluster's, if its manifests do not show it"),
  ]);
  const inject = 'configure the workloads on standard input, and write them to standard output';
  add('inject <fleet>', inject, () => import('../inject/command.js'), [
    CLUSTER,
    CLIENTS,
    text('--component <folder>', 'write the changes as a Kustomize Component, in the place of the stream'),
    text('--prefix <name>', "start the names of the added objects with this, in the place of the release's name"),
  ]);
  program.command('kustomize', { hidden: true }).action(async () => {
    process.exitCode = await (await import('../inject/command.js')).runAsFunction();
  });
  return program;
}
