/** What a probe found: the failures first, and those of one kind together. */
import { joinHostPort } from '../../core/network';
import { count, groupBy, printable } from '../../core/values';
import type { Colors } from '../../terminal';
import { wrap } from '../../terminal/layout';
import type { Cause } from '../log/cause';
import type { Report } from '.';
import type { Check } from './session';

const NEXT_STEPS: Partial<Record<Cause, string>> = {
  'denied-by-proxy': 'Ask for these hosts to be allowed.',
  'untrusted-ca':
    "If that issuer is your proxy's CA, get its certificate from the team that runs the proxy, and give it as trustedCa.",
  'login-needed': 'Give the login in the fleet file, or in https_proxy for this proxy.',
  'https-scheme': 'Start the URL with http://.',
  'proxy-unreachable': "Check the proxy's name and port, and the firewall on the way to it.",
  'missing-no-proxy': 'Add it to the list.',
};

function issuerLines({ issuer, fingerprint, fingerprintOf }: Check): string[] {
  if (issuer === undefined) return [];
  const whose =
    fingerprintOf === issuer
      ? 'Its SHA-256 fingerprint'
      : `It did not send its own certificate. The SHA-256 fingerprint of the one for ${fingerprintOf}`;
  return [`The issuer is ${issuer}. ${whose} is ${fingerprint}.`];
}

function lineOf(check: Check, colors: Colors): string {
  const verdict = check.ok ? colors.green('ok    ') : check.required ? colors.red('FAILED') : colors.yellow('failed');
  return `  ${verdict}  ${printable(joinHostPort(check.host, check.port))}${check.cause ? `  ${check.cause}` : ''}${check.required ? '' : '  (optional)'}`;
}

function section(via: string, checks: readonly Check[], colors: Colors): string[] {
  const alike = groupBy(checks, ({ ok, detail, issuer, resigned }) =>
    ok ? `${resigned} ${issuer}` : `${detail} ${issuer}`,
  );
  const lines = [...alike.values()].flatMap((same) => {
    const [first] = same;
    if (!first) return [];
    const signer = first.resigned
      ? [`They are re-signed by ${first.issuer}, and the configured bundle verifies that.`]
      : [];
    const sentences = first.ok
      ? signer
      : [first.detail, ...issuerLines(first), first.next ?? NEXT_STEPS[first.cause ?? 'not-proxy'] ?? []].flat();
    return [
      ...same.map((check) => lineOf(check, colors)),
      ...sentences.flatMap((sentence) => wrap(sentence, ' '.repeat(10))),
    ];
  });
  return ['', colors.bold(via === 'direct' ? 'Direct' : `Through ${via}`), ...lines];
}

export function probeAsText({ checks, notes }: Pick<Report, 'checks' | 'notes'>, colors: Colors): string[] {
  const failed = checks.filter(({ ok }) => !ok);
  const required = failed.filter((check) => check.required).length;
  const verdict =
    failed.length === 0
      ? `${checks.length} of ${count(checks.length, 'host')} can be reached.`
      : `${failed.length} of ${count(checks.length, 'host')} cannot be reached: ${required} required, ${failed.length - required} optional.`;
  return [
    colors.bold(checks.length === 0 ? 'No host was tried.' : verdict),
    ...[...groupBy(checks, ({ via }) => via)].flatMap(([via, own]) => section(via, own, colors)),
    '',
    ...notes.flatMap((sentence) => wrap(sentence)),
  ];
}
