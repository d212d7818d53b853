import { isHidden, notYetTrusted, type Platform, type Topology } from '..';
import { toPem } from '../../core/certificates';
import { leftAlone, type Manifest, notWritten, type Severity } from '../../core/documents';
import type { Message, Path } from '../../core/values';
import type { Generated } from './cluster-kind';
import { allCertificates, type TrustRequest } from './proxy-request';

/** An object of the user's that has one proxy block, and that no construct makes whole. */
export interface BlockKind {
  readonly platform: Platform;
  readonly type: string;
  readonly path: Path;
  /** Who is behind its proxy. That decides which of a site's props concern it. */
  readonly serves: 'hub' | 'cluster' | 'hosts' | 'agents';
  /** Writes the CAs, and returns the objects to add. */
  trust(topology: Topology, request: TrustRequest): Generated;
  /** Sets what else its reader needs before it uses the block. */
  enable?(object: Manifest): void;
}

export const NOTHING: Generated = { objects: [], diagnostics: [] };

/** Without a `severity`, the CA cannot be written, which is refused. */
export function caLeftAlone(message: Message, severity?: Severity): Generated {
  const prop = ['proxy', 'trustedCa'];
  const diagnostic = severity ? { ...leftAlone(prop, message), severity } : notWritten(prop, message);
  return { objects: [], diagnostics: [diagnostic] };
}

/** For a field that holds the certificates themselves. `write` gets its text with those that it lacked at the end. */
export function trustInline({ trust }: Topology, request: TrustRequest, write: (pem: string) => void): Generated {
  if (request.existingCaName) {
    const message = 'The CA is only referred to, and this object needs the certificates themselves.';
    return caLeftAlone({ id: 'ca-only-referred-to', message, fix: 'Give them with CaBundle.fromFile.' });
  }
  const missing = notYetTrusted(allCertificates(request), trust);
  if (missing.length === 0) return NOTHING;
  const message = "Its CA is a placeholder, and may lack the proxy's.";
  if (trust.some(isHidden))
    return caLeftAlone({ id: 'ca-placeholder', message, fix: "Add the proxy's CA to what fills it in." });
  write(`${trust.map(({ pem }) => `${pem?.value.trimEnd()}\n`).join('')}${toPem(missing)}`);
  return NOTHING;
}
