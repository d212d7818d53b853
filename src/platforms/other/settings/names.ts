/** What a key or a variable means, in the spellings that charts and tools use. */
import { replacePlaceholders } from '../../../core/values';

/** `both` is one URL for both schemes. */
export type Purpose = 'http' | 'https' | 'both' | 'list';

interface Meaning {
  readonly purpose: Purpose;
  /** Tells two settings in one map apart, as `CONTAINERD` does. In lower case. */
  readonly prefix: string;
}

const PURPOSES: Readonly<Record<string, Purpose>> = { http: 'http', https: 'https', no: 'list' };

const NAMED =
  /^(?:(.*)_)??(?:(https?|no)_?prox(?:y|ies)|proxy_(https?|no)(?:_proxy)?)(?:_(?:url|uri|list|addresses|cidrs|domains)s?)?$/;
const SINGLE = /^(?:(.*)_)?proxy_(?:url|uri|server)$|^proxy$/;
const LIST = /^(?:(.*)_)?(?:no_proxy_hosts|proxy_(?:bypass|exceptions|exclusions|excludes?)(?:_list)?)$/;

/** `httpProxy`, `http-proxy` and `HTTP_PROXY` alike. */
function snakeCase(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[-. ]/g, '_')
    .toLowerCase();
}

/** `inBlock`: its map is named after the proxy, so `http` or `url` is enough. */
export function meaningOf(name: string, inBlock = false): Meaning | undefined {
  if (name.length > 100 || name === 'cdk8s-noproxy' || !(inBlock || /prox/i.test(name))) return undefined;
  const snake = snakeCase(name);
  const [, prefix = '', before, after] = NAMED.exec(snake) ?? [];
  const purpose = PURPOSES[before ?? after ?? ''];
  if (purpose) return { purpose, prefix };
  const [list, single] = [LIST.exec(snake), SINGLE.exec(snake)];
  if (list) return { purpose: 'list', prefix: list[1] ?? '' };
  if (single) return { purpose: 'both', prefix: single[1] ?? '' };
  return inBlock && !snake.includes('prox') ? meaningOf(`proxy_${snake}`) : undefined;
}

export function isBlockName(key: unknown): boolean {
  return /^((https?|outbound|corporate|global|system|egress)_)?prox(y|ies)(_(config|configuration|settings))?$/.test(
    snakeCase(String(key)),
  );
}

/** What BOSH, Python, autoconf and the authors of samples leave to be filled in. */
const STAND_INS =
  /\(\([^()]{1,200}\)\)|(?<![${])\{[\w.-]{1,100}\}(?!\})|%\(\w+\)s|@[A-Z_]{3,}@|\[[a-z_:@ -]{3,60}\]|(?<=:)[a-z_-]{0,20}port\w{0,10}(?=\/?$)|(?<![a-z])x{3,}(?![a-z])|(?<![\w.])x(\.x){3}|\.\.\.|^[A-Z_-]{4,}$/g;

/** The same, with each of those as a placeholder that the rules know. */
export function withPlaceholders(value: string): string {
  const marked = value
    .replace(STAND_INS, () => '${unknown}')
    .replace(/(?<=:)[A-Z_]*PORT(?=\/?$)|(?<=:)[A-Z_]*PASS(WORD)?(?=@)|(?<![^,/@])\$[a-z_]\w*/g, () => '${unknown}');
  // An action that is longer than a placeholder may be, or that spans lines.
  return /\{%|\{\{/.test(replacePlaceholders(marked, '')) ? '${unknown}' : marked;
}

/** What can only be an entry of a list, and neither a program nor a variable's name. */
export const ENTRY = /^(localhost|(?!\.+\/)[\w*-]*(\.[\w*-]+)+(?<!\.sh)([/:]\d+)?)$/;
