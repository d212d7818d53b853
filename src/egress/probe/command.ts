/** `probe`: its flags, and its report, with the failures first and those of one kind together. */
import { CaBundle, certificatesOf } from '../../core/certificates';
import { joinHostPort, parseImage, showUrl } from '../../core/network';
import { count, groupBy, InputError, printable, quote } from '../../core/values';
import { asUrl, parseTarget } from '../../model/clients';
import { type Colors, EXIT, printReport, withProgress, wrap } from '../../terminal';
import type { Cause } from '../log/causes';
import { loadEgress, type SiteOptions } from '../sites';
import { probe, type Report } from '.';
import {
  directHostsOf,
  type Host,
  namesAny,
  type Plan,
  planOfFlags,
  plansOf,
  proxiesInEnvironment,
  type Targets,
} from './plans';
import type { Check } from './session';

interface Options extends SiteOptions {
  readonly format: 'text' | 'json';
  readonly proxy?: string;
  readonly ca?: string;
  readonly url?: readonly string[];
  readonly image?: readonly string[];
  readonly direct?: boolean;
  readonly timeout: string;
}

const MAX_SECONDS = 60;
const NOT_DIRECT = 'What goes direct, such as a mirror at the site, was not tried. --direct tries it.';
const FROM_HERE = 'This was asked from this machine. A proxy may treat it and the nodes differently.';
const NEXT_STEPS: Partial<Record<Cause, string>> = {
  'denied-by-proxy': 'Ask for these hosts to be allowed.',
  'untrusted-ca':
    "If that issuer is your proxy's CA, get its certificate from the team that runs the proxy, and give it as trustedCa.",
  'login-needed': 'Give the login in the fleet file, or in https_proxy for this proxy.',
  'https-scheme': 'Start the URL with http://.',
  'proxy-unreachable': "Check the proxy's name and port, and the firewall on the way to it.",
  'missing-no-proxy': 'Add it to the list.',
};

function targetsOf({ url = [], image = [], ca }: Options): Targets {
  const urls = url.map((text) => {
    const whole = asUrl(text);
    if (!parseTarget(whole) || !URL.canParse(whole))
      throw new InputError(`--url: ${quote(showUrl(text))} is not an HTTP URL. Write it as https://host:port/.`);
    return new URL(whole);
  });
  const images = image.map((text) => {
    const parsed = parseImage(text);
    if (parsed) return parsed;
    const fix = 'Write it as registry.example.com/path:tag.';
    throw new InputError(`--image: ${quote(showUrl(text))} is no image reference. ${fix}`);
  });
  return { urls, images, bundle: ca === undefined ? undefined : certificatesOf(CaBundle.fromFile(ca)) };
}

async function plan(paths: string[], options: Options, notes: Set<string>): Promise<{ plans: Plan[]; direct: Host[] }> {
  const targets = targetsOf(options);
  if (paths.length === 0) {
    const proxy = options.proxy ?? proxiesInEnvironment()[0];
    if (options.cluster !== undefined || options.direct)
      throw new InputError('--cluster and --direct need a fleet file or manifests. Name them.');
    if (proxy !== undefined && namesAny(targets)) return { plans: [planOfFlags(proxy, targets, notes)], direct: [] };
    throw new InputError('Name a fleet file or manifests, or give --proxy with --url or --image.');
  }
  if (options.proxy !== undefined) throw new InputError('Give either paths, which name their proxies, or --proxy.');
  const egress = await loadEgress(paths, options);
  const plans = plansOf(egress, targets, notes);
  const direct = options.direct ? directHostsOf(egress, targets, plans) : [];
  if (!options.direct && !namesAny(targets) && egress.direct.length > 0) notes.add(NOT_DIRECT);
  if (plans.length + direct.length > 0) return { plans, direct };
  throw new InputError(
    "The input shows no proxy's URL, so there is nothing to ask. Use --proxy with --url or --image.",
  );
}

function sentencesOf({ ok, cause, detail, next, resigned, issuer, fingerprint, fingerprintOf }: Check): string[] {
  if (ok) return resigned ? [`They are re-signed by ${issuer}, and the configured bundle verifies that.`] : [];
  const whose =
    fingerprintOf === issuer
      ? 'Its SHA-256 fingerprint'
      : `It did not send its own certificate. The SHA-256 fingerprint of the one for ${fingerprintOf}`;
  const signer = issuer === undefined ? [] : `The issuer is ${issuer}. ${whose} is ${fingerprint}.`;
  return [detail, signer, next ?? NEXT_STEPS[cause ?? 'not-proxy'] ?? []].flat();
}

function lineOf(check: Check, colors: Colors): string {
  const verdict = check.ok ? colors.green('ok    ') : check.required ? colors.red('FAILED') : colors.yellow('failed');
  return `  ${verdict}  ${printable(joinHostPort(check.host, check.port))}${check.cause ? `  ${check.cause}` : ''}${check.required ? '' : '  (optional)'}`;
}

/** Checks with the same verdict share its sentences. */
function linesOf(checks: readonly Check[], colors: Colors): string[] {
  const alike = groupBy(checks, ({ ok, detail, issuer, resigned }) => `${ok ? resigned : detail} ${issuer}`);
  return [...alike.values()].flatMap((same) => {
    const sentences = same.slice(0, 1).flatMap(sentencesOf);
    return [...same.map((check) => lineOf(check, colors)), ...sentences.flatMap((each) => wrap(each, ' '.repeat(10)))];
  });
}

function probeAsText({ checks, notes }: Report, colors: Colors): string[] {
  const failed = checks.filter(({ ok }) => !ok);
  const required = failed.filter((check) => check.required).length;
  const verdict =
    failed.length === 0
      ? `${checks.length} of ${count(checks.length, 'host')} can be reached.`
      : `${failed.length} of ${count(checks.length, 'host')} cannot be reached: ${required} required, ${failed.length - required} optional.`;
  const byWay = groupBy(checks, ({ via }) => (via === 'direct' ? 'Direct' : `Through ${via}`));
  const sections = [...byWay].flatMap(([title, own]) => ['', colors.bold(title), ...linesOf(own, colors)]);
  const lead = colors.bold(checks.length === 0 ? 'No host was tried.' : verdict);
  return [lead, ...sections, '', ...notes.flatMap((sentence) => wrap(sentence))];
}

export async function run(paths: string[], options: Options): Promise<number> {
  const seconds = Number(options.timeout);
  if (!(seconds > 0 && seconds <= MAX_SECONDS))
    throw new InputError(`--timeout takes a number of seconds, up to ${MAX_SECONDS}.`);
  const untried = new Set<string>();
  const { plans, direct } = await plan(paths, options, untried);
  const { checks, notes, isWhole } = await withProgress('Probing', (show) => probe(plans, direct, seconds, show));
  const report = { checks, notes: [...notes, ...untried, FROM_HERE] };
  printReport(options.format, report, { text: (colors) => probeAsText(report, colors) });
  if (checks.length === 0) return EXIT.unusable;
  return isWhole && checks.every(({ ok, required }) => ok || !required) ? EXIT.clean : EXIT.finding;
}
