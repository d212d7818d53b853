import { CaBundle, certificatesOf } from '../../core/certificates';
import { parseImage, showUrl } from '../../core/network';
import { InputError, quote } from '../../core/values';
import type { InputOptions } from '../../files/input';
import type { ReadOptions } from '../../model';
import { asUrl, parseTarget } from '../../model/clients';
import { colorsFor, EXIT, print, printJson, withProgress } from '../../terminal';
import { loadEgress } from '../load';
import { probe } from '.';
import { directHostsOf, planOfFlags, type Plans, plansOf, proxyInEnvironment, type Targets } from './plans';
import { probeAsText } from './report';

interface Options extends ReadOptions, InputOptions {
  readonly format: 'text' | 'json';
  readonly cluster?: string;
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

function targetsOf({ url = [], image = [], ca }: Options): Targets {
  const urls = url.map((text) => {
    const whole = asUrl(text);
    if (!parseTarget(whole) || !URL.canParse(whole))
      throw new InputError(`--url: ${quote(showUrl(text))} is not an HTTP URL. Write it as https://host:port/.`);
    return new URL(whole);
  });
  const images = image.map((text) => {
    const parsed = parseImage(text);
    if (!parsed)
      throw new InputError(
        `--image: ${quote(showUrl(text))} is no image reference. Write it as registry.example.com/path:tag.`,
      );
    return parsed;
  });
  return { urls, images, bundle: ca === undefined ? undefined : certificatesOf(CaBundle.fromFile(ca)) };
}

async function plan(
  paths: readonly string[],
  options: Options,
): Promise<Plans & { direct: ReturnType<typeof directHostsOf> }> {
  const targets = targetsOf(options);
  if (paths.length > 0) {
    if (options.proxy !== undefined) throw new InputError('Give either paths, which name their proxies, or --proxy.');
    const egress = await loadEgress(paths, options);
    const { plans, notes } = plansOf(egress, targets);
    const direct = options.direct ? directHostsOf(egress, targets, plans) : [];
    const leavesDirect = !options.direct && !options.url && !options.image && egress.direct.length > 0;
    if (plans.length + direct.length > 0)
      return { plans, notes: leavesDirect ? [...notes, NOT_DIRECT] : notes, direct };
    throw new InputError(
      "The input shows no proxy's URL, so there is nothing to ask. Use --proxy with --url or --image.",
    );
  }
  const proxy = options.proxy ?? proxyInEnvironment();
  if (options.cluster !== undefined || options.direct)
    throw new InputError('--cluster and --direct need a fleet file or manifests. Name them.');
  if (proxy === undefined || targets.urls.length + targets.images.length === 0)
    throw new InputError('Name a fleet file or manifests, or give --proxy with --url or --image.');
  return { ...planOfFlags(proxy, targets), direct: [] };
}

export async function run(paths: string[], options: Options): Promise<number> {
  const seconds = Number(options.timeout);
  if (!(seconds > 0 && seconds <= MAX_SECONDS))
    throw new InputError(`--timeout takes a number of seconds, up to ${MAX_SECONDS}.`);
  const { plans, notes, direct } = await plan(paths, options);
  const {
    checks,
    notes: found,
    isWhole,
  } = await withProgress('Probing', (show) => probe(plans, direct, seconds, show));
  const report = { checks, notes: [...found, ...notes, FROM_HERE] };
  if (options.format === 'json') printJson(report);
  else print(probeAsText(report, colorsFor(process.stdout)).join('\n'));
  if (checks.length === 0) return EXIT.unusable;
  return isWhole && checks.every(({ ok, required }) => ok || !required) ? EXIT.clean : EXIT.finding;
}
