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
  return text(flags, `${description} (repeatable)`).argParser((value, earlier: string[] = []) => [...earlier, value]);
}

function format(...others: string[]): Option {
  return choice('--format <format>', 'the output format', ['text', 'json', ...others], 'text');
}

const EXCLUDE = repeatable('--exclude <glob>', 'skip the paths that match, as in .gitignore');
const OPERATOR_VERSION = text(
  '--operator-version <version>',
  "the HyperShift operator's version, such as 4.22; without it, noProxy must suit old and new operators",
);
const BALANCERS = list(
  '--load-balancers <cidrs>',
  "the address ranges of the API servers' load balancers, if the manifests do not show them",
);
/** For each command that derives routes from paths. */
const READING = [EXCLUDE, OPERATOR_VERSION, BALANCERS];
const CLUSTER = text(
  '--cluster <name>',
  'the cluster in the fleet file, as name or namespace/name (required)',
).makeOptionMandatory();
const ONLY_CLUSTER = text('--cluster <name>', 'only this cluster, as name or namespace/name');
const CLIENTS = list('--clients <ids>', 'the clients that will read NO_PROXY, such as go,curl');

/** The help of each command shows those that call it. */
const EXAMPLES = [
  'kubectl get hostedclusters -A -o yaml | cdk8s-noproxy check -',
  'kubectl get clusters,kubeadmcontrolplanes,machinedeployments,kubeadmconfigtemplates -A -o yaml | cdk8s-noproxy check -',
  'cdk8s-noproxy check . --exclude test/',
  'cdk8s-noproxy check --fix --dry-run clusters/',
  'cdk8s-noproxy explain dist/',
  "echo 'x509: certificate signed by unknown authority' | cdk8s-noproxy explain --log -",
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
  'The exit code is 0 on success. It is 1 if a finding or an impact reaches --fail-on, diff finds a new error, or probe fails. It is 2 for wrong usage or unreadable input.';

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

  const check = 'find proxy settings that will fail, in files, folders, or - for standard input';
  add('check <paths...>', check, () => import('../check/command.js'), [
    format('sarif', 'github'),
    choice('--fail-on <severity>', 'exit with 1 on a finding of this severity or higher', SEVERITIES, 'error'),
    text('--fix', 'edit the files to fix each finding that has one safe fix'),
    text('--dry-run', 'with --fix: show the edits as a diff, and write nothing'),
    text('--verbose', 'list each file and setting that was not checked'),
    ...READING,
  ]);
  const explain = 'explain each noProxy entry, whether a URL uses the proxy, or the errors in a log';
  add('explain [paths...]', explain, () => import('../explain/command.js'), [
    text('--url <url>', 'show whether each client sends this URL or host through the proxy'),
    text(
      '--log <file>',
      'explain the errors in a log, or in the folder of a dump or must-gather; - for standard input',
    ),
    ONLY_CLUSTER,
    text('--no-proxy <list>', 'a NO_PROXY value to test --url against, instead of paths'),
    format('markdown'),
    ...READING,
  ]);
  add('init', 'create a starter project for a cluster, a fleet or a workload', () => import('../init/command.js'), [
    choice('--kind <kind>', `for a fleet, the kind of its first cluster (default: ${FLEET_KINDS[0]})`, FLEET_KINDS),
    ...Object.values(QUESTIONS).map(({ flag, prompt }) => text(flag, prompt)),
    text('--yes', 'ask no questions, and write values marked EXAMPLE instead'),
  ])
    .addArgument(new Argument('<template>', 'the kind of project').choices([...TEMPLATES, 'fleet']))
    .argument('[folder]', 'the folder to create it in', '.');
  add(
    'synth <fleet>',
    'write the manifests of a fleet file, one file for each cluster',
    () => import('../fleet/synth.js'),
    [
      text('--out <folder>', 'the output folder').default('dist'),
      text('--prune', 'delete the files of clusters that are no longer in the fleet file'),
    ],
  );
  const importing = 'write a fleet file for running clusters, from their manifests or a dump';
  add('import <paths...>', importing, () => import('../import/command.js'), [
    text('--out <folder>', 'the output folder (required)').makeOptionMandatory(),
    EXCLUDE,
  ]);

  const diff = 'compare two manifests, folders or fleet files, and say whether the change replaces nodes';
  add('diff <old> <new>', diff, () => import('../diff/command.js'), [
    format('markdown'),
    choice('--fail-on <impact>', 'exit with 1 on this impact or a higher one; a new error always does', IMPACTS),
    EXCLUDE,
    OPERATOR_VERSION,
  ]);
  const allowing = 'list the hosts that the proxy and the firewall must allow';
  add('allowlist <paths...>', allowing, () => import('../egress/allowlist/command.js'), [
    format('csv', 'markdown', 'squid'),
    ONLY_CLUSTER,
    ...READING,
  ]);
  const probing = 'connect through the real proxy to test that it allows every required host';
  add('probe [paths...]', probing, () => import('../egress/probe/command.js'), [
    ONLY_CLUSTER,
    text('--proxy <url>', 'the proxy to test, instead of paths (default: $https_proxy, then $http_proxy)'),
    text('--ca <file>', 'the CA bundle to trust, instead of the one in the manifests'),
    repeatable('--url <url>', 'test only this URL or host'),
    repeatable('--image <reference>', 'test only a pull of this image, without downloading it'),
    text('--direct', 'also test the firewall, by connecting to the hosts that bypass the proxy'),
    text('--timeout <seconds>', 'the time limit of each request, up to 60').default('8'),
    format(),
    EXCLUDE,
  ]);
  const exporting =
    "print a cluster's proxy settings for a shell, systemd, Docker, Java, Helm, OpenShift or an admission policy";
  add('export <fleet>', exporting, () => import('../export/command.js'), [
    CLUSTER,
    choice('--format <format>', 'the output format (required)', [
      ...EXPORT_FORMATS,
      ...POLICY_FORMATS,
    ]).makeOptionMandatory(),
    CLIENTS,
    text('--docker-bridge <cidr>', 'add this subnet to NO_PROXY, as single addresses if a client cannot match CIDRs'),
    repeatable('--manifests <path>', 'for a policy: files with the Namespaces that opt in, and their Services'),
    text('--kubernetes-version <version>', "for a policy: the cluster's version, if its manifests do not show it"),
  ]);
  const inject = 'add the proxy and its CA to the workloads on standard input, and print them';
  add('inject <fleet>', inject, () => import('../inject/command.js'), [
    CLUSTER,
    CLIENTS,
    text('--component <folder>', 'write the changes to this folder as a Kustomize Component, instead of printing'),
    text('--prefix <name>', "the prefix for the names of added objects (default: the Helm release's name)"),
  ]);
  program.command('kustomize', { hidden: true }).action(async () => {
    process.exitCode = await (await import('../inject/command.js')).runAsFunction();
  });
  return program;
}
