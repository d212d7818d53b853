/** The API server gives some values back in another spelling than it was given. */
import { splitProxyUrl, withUserinfo } from '../core/network';
import { hasPlaceholder } from '../core/values';

const QUANTITY = /^(\d+\.?\d*)(m|[kMGTP]|[KMGTP]i|)$/;
const SECONDS: Readonly<Record<string, number>> = { h: 3600, m: 60, s: 1 };

function quantityOf(text: string): string | undefined {
  const [, amount, unit = ''] = QUANTITY.exec(text) ?? [];
  const power = unit === 'm' ? -1 : unit ? 'KMGTP'.indexOf(unit.charAt(0).toUpperCase()) + 1 : 0;
  return amount && (Number(amount) * (unit.endsWith('i') ? 1024 : 1000) ** power).toPrecision(15);
}

/** The seconds of one of Go's durations. */
export function durationOf(text: string): number | undefined {
  if (!/^([\d.]+[hms])+$/.test(text)) return undefined;
  return text.split(/(?<=[hms])/).reduce((sum, part) => sum + parseFloat(part) * (SECONDS[part.slice(-1)] ?? 0), 0);
}

/** As `500m` is for 0.5, `10m0s` for `10m`, and a URL with its login for one with a placeholder there. */
export function isStoredForm(stored: unknown, written: unknown): boolean {
  if (typeof stored !== 'string' || (typeof written !== 'string' && typeof written !== 'number')) return false;
  const text = String(written);
  const isSame = (parse: (text: string) => unknown): boolean =>
    parse(text) !== undefined && parse(text) === parse(stored);
  if (hasPlaceholder(splitProxyUrl(text).userinfo ?? ''))
    return withUserinfo(text, splitProxyUrl(stored).userinfo ?? '') === stored;
  // Two bare numbers, such as the versions 1.10 and 1.1, are left as they are, unless YAML has read one as a number.
  return (
    (isSame(quantityOf) && (typeof written === 'number' || /\D$/.test(stored) || /\D$/.test(text))) ||
    isSame(durationOf)
  );
}
