/** A place where a proxy is configured, and its list. */
import type { Diagnostic, Problem, Severity } from '../core/documents/diagnostic';
import type { Inventory } from '../core/documents/inventory';
import { type Field, isSamePlace, partOf, type Place } from '../core/documents/manifest';
import { isLoopback, splitProxyUrl } from '../core/network';
import { memoize, replacePlaceholders, unique } from '../core/values';
import type { ClientId } from './clients';
import type { Route } from './route';

/** A noProxy list as it stands in a manifest. */
export interface ListField {
  /** What a fix calls it: `systemProxy.noProxy`. */
  readonly label: string;
  /** Joined by commas, and empty when there is none. */
  readonly text: string;
  readonly place: Place;
  /** The items, when the platform takes a sequence. */
  readonly items?: readonly Field[];
  /** Some of it is a placeholder, or lies in an object that is not in the input. */
  readonly incomplete: boolean;
  /** Every copy that an edit has to change, such as both letter cases. Empty when it cannot be edited. */
  readonly copies: readonly Place[];
}

export function underRule(rule: string, problems: readonly Problem[]): Diagnostic[] {
  return problems.map((problem) => ({ ...problem, rule }));
}

/** One place where a proxy is configured. */
export interface ProxySetting {
  /** Tells it from the other settings of its cluster or workload, and stays the same when it is edited. */
  readonly id: string;
  /** Whose it is: `containerd on the control plane`. */
  readonly label: string;
  readonly place: Place;
  readonly httpProxy?: Field;
  readonly httpsProxy?: Field;
  /** The URLs lie in an object that is not in the input. */
  readonly hiddenUrls?: boolean;
  readonly noProxy: ListField;
  /** What the platform adds to the list by itself. */
  readonly platformEntries: readonly string[];
  /** The platform also adds cluster networks that the input does not show. */
  readonly addsHiddenNetworks?: boolean;
  readonly clients: readonly ClientId[];
  readonly routes: readonly Route[];
  /** Why the platform's own validation refuses it. */
  readonly rejections?: readonly Problem[];
  /** What its reader found wrong with its text, each under its own rule. */
  readonly diagnostics?: readonly Diagnostic[];
  /** What it lacks may be set elsewhere, or not be needed. */
  readonly isFragment?: boolean;
  /** Other programs than its clients may inherit the list, so it holds no IPv6 CIDR, which would crash some. */
  readonly isInherited?: boolean;
  /** Where a proxy on loopback is not the one that was meant: what loopback is there, and how sure that is. */
  readonly loopback?: { readonly is: string; readonly severity: Severity };
  /** Its URLs can be taken from a Secret. */
  readonly takesSecret?: boolean;
  /** The platform documents a URL without a scheme, and only Go reads it. */
  readonly schemeIsOptional?: boolean;
  /** What goes wrong when the login has a percent-encoded character, as a clause. */
  readonly percentHazard?: string;
}

export function urlFields({ httpProxy, httpsProxy }: ProxySetting): Field[] {
  return [httpProxy, httpsProxy].filter((url) => url !== undefined);
}

export function isActive(setting: ProxySetting): boolean {
  return Boolean(setting.httpProxy ?? setting.httpsProxy ?? setting.hiddenUrls);
}

/** Several rules go through a list in turn. */
const split = memoize((text): readonly string[] => (text === '' ? [] : text.split(',')), 8);

/** An entry that sed or a person is to replace. Generators do not take it for a placeholder. */
export const STAND_IN_ENTRY =
  /(?<![^,\s])(?:([%@]{1,2})[\w-]{3,}\1|(?:change|replace|fill|fix)[_-]?(?:me|this|in)|todo|tbd|placeholder)(?![^,\s])/gi;

/** The pieces between the commas, untrimmed, less those with a placeholder. */
export function piecesOf({ text, incomplete }: ListField): readonly string[] {
  if (!incomplete) return split(text);
  return split(replacePlaceholders(text, '\0').replace(STAND_IN_ENTRY, '\0')).filter((piece) => !piece.includes('\0'));
}

/** Nothing of it is written out, so there is nothing to check an address against. */
export function isWhollyHidden(list: ListField): boolean {
  return list.incomplete && piecesOf(list).every((piece) => piece.trim() === '');
}

/** More would tell nobody anything, and each costs a search through the list. */
const MAX_REPORTED_PIECES = 100;

/** The distinct pieces of a list, trimmed, that a rule reports. */
export function piecesWhere(list: ListField, matches: (entry: string) => unknown): string[] {
  const found = piecesOf(list).filter((piece) => matches(piece.trim()));
  return found.length === 0 ? found : unique(found.map((piece) => piece.trim())).slice(0, MAX_REPORTED_PIECES);
}

/** Where one piece of a list stands. */
export function placeOfPiece(list: ListField, piece: string): Place {
  const item = list.items?.find(({ value }) => value.includes(piece));
  if (item) return item.place;
  return piece.trim() ? partOf({ value: list.text, place: list.place }, piece.trim()).place : list.place;
}

/** What the platform refuses needs no second word from a general rule. */
export function isRejected({ rejections = [] }: ProxySetting, place: Place): boolean {
  return rejections.some((each) => isSamePlace(each.place, place));
}

export function isOnLoopback({ value }: Field): boolean {
  const { host } = splitProxyUrl(value);
  return isLoopback(host) || host === '0.0.0.0';
}

/** A setting that is known by its shape or its file, and not by a platform's field. */
export interface DetectedSetting extends ProxySetting {
  /** Who gets the values. `shell` is a script or a login, with whatever is started from it. */
  readonly audience: 'pods' | 'containers' | 'service' | 'shell' | 'unknown';
  /** What stands before its names, in lower case: `containerd` for `CONTAINERD_HTTP_PROXY`. */
  readonly prefix: string;
  /** The systemd service that reads it, if its file's name tells. */
  readonly service?: string;
  /** The file that it is in on its machine. */
  readonly file?: string;
  /** The command lines that run under it. */
  readonly commands: readonly string[];
  /** All that is set beside it. */
  readonly variables: ReadonlyMap<string, string | undefined>;
}

/** What a product dials under a setting, and adds to it. */
export type Use = Partial<Pick<ProxySetting, 'routes' | 'platformEntries' | 'diagnostics' | 'loopback'>>;

/** Nothing, if the setting is not that product's. */
export type Consumer = (setting: DetectedSetting, inventory: Inventory) => Use | undefined;
