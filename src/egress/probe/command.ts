/** `probe` and its report, with the failures first and those of one kind together. */
import { joinHostPort } from '../../core/network';
import { count, groupBy, InputError, printable } from '../../core/values';
import { type Colors, EXIT, printReport, withProgress, wrap } from '../../terminal';
import type { Cause } from '../log/causes';
import { probe } from '.';
import { type PlanOptions, planProbe } from './plans';
import type { Check } from './session';

type Options = PlanOptions & { readonly format: 'text' | 'json'; readonly timeout: string };

const MAX_SECONDS = 60;
const FROM_HERE = 'These results are from this machine. The proxy may treat the nodes differently.';
const NO_KEY_ID =
  "Their certificates have no authority key identifier, so Python 3.13 and later refuse them. Ask the proxy's team to add it.";
const NEXT_STEPS: Partial<Record<Cause, string>> = {
  'denied-by-proxy': 'Ask the team that runs the proxy to allow these hosts.',
  'untrusted-ca':
    "If that issuer is your proxy's CA, get its certificate from the team that runs the proxy, and give it as trustedCa.",
  'login-needed': "Put the login in the fleet file, or set https_proxy to this proxy's URL with the login.",
  'https-scheme': 'Start the URL with http://.',
  'proxy-unreachable': "Check the proxy's name and port, and the firewall on the way to it.",
  'missing-no-proxy': 'Add it to noProxy.',
};

function sentencesOf(check: Check): string[] {
  const { ok, cause, detail, next, resigned, issuer, fingerprint, fingerprintOf } = check;
  const verified = `They are re-signed by ${issuer}, which the configured CA bundle trusts.`;
  if (ok) return resigned ? [verified, ...(check.lacksAuthorityKeyId ? [NO_KEY_ID] : [])] : [];
  const whose =
    fingerprintOf === issuer
      ? 'Its SHA-256 fingerprint'
      : `It did not send its own certificate. The SHA-256 fingerprint of the one for ${fingerprintOf}`;
  const signer = issuer === undefined ? [] : `The issuer is ${issuer}. ${whose} is ${fingerprint}.`;
  return [detail, signer, next ?? NEXT_STEPS[cause ?? 'not-proxy'] ?? []].flat();
}

/** Checks with the same verdict share its sentences. */
function linesOf(checks: readonly Check[], colors: Colors): string[] {
  const lineOf = ({ ok, required, host, port, cause }: Check): string => {
    const verdict = ok ? colors.green('ok    ') : required ? colors.red('FAILED') : colors.yellow('failed');
    return `  ${verdict}  ${printable(joinHostPort(host, port))}${cause ? `  ${cause}` : ''}${required ? '' : '  (optional)'}`;
  };
  const alike = groupBy(checks, ({ ok, detail, issuer, resigned, lacksAuthorityKeyId }) =>
    [ok ? resigned : detail, issuer, lacksAuthorityKeyId].join(),
  );
  const explained = (check: Check): string[] => sentencesOf(check).flatMap((each) => wrap(each, ' '.repeat(10)));
  return [...alike.values()].flatMap((same) => [...same.map(lineOf), ...explained(same[0])]);
}

function probeAsText(checks: readonly Check[], notes: readonly string[], colors: Colors): string[] {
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
  const [plans, direct] = await planProbe(paths, options, untried);
  const { checks, notes, isWhole } = await withProgress('Probing', (show) => probe(plans, direct, seconds, show));
  const report = { checks, notes: [...notes, ...untried, FROM_HERE] };
  printReport(options.format, report, { text: (colors) => probeAsText(checks, report.notes, colors) });
  if (checks.length === 0) return EXIT.unusable;
  return isWhole && checks.every(({ ok, required }) => ok || !required) ? EXIT.clean : EXIT.finding;
}
