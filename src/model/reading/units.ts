/** The variables that systemd gives a unit, from its drop-ins and environment files. */
import { posix } from 'node:path';
import type { Field, Manifest, Place } from '../../core/documents';
import { parseEnvFile } from '../../core/environment/env-file';
import { type DropIn, parseDropIn, type UnitAssignment } from '../../core/environment/systemd';
import { type Assignment, isProxyVariable } from '../../core/environment/variables';
import { compareText } from '../../core/values';
import type { Environment, Variable } from './environment';

export interface NodeFile {
  readonly path: string;
  /** The item of `files`. */
  readonly place: Place;
  /** Absent when it lies in a Secret that is not in the input. */
  readonly content?: Field;
  /** The Secret that should hold it, if that is in the input. */
  readonly holder?: Manifest;
  readonly key?: string;
}

export interface UnitFile extends NodeFile {
  readonly dropIn?: DropIn;
}

export interface Unit {
  readonly name: string;
  /** Its drop-ins that have to do with a proxy, in the order in which systemd reads them. */
  readonly files: readonly UnitFile[];
  readonly environment: Environment;
}

/** `content` may itself be a part of a longer string. */
export function placeOfAssignment({ place }: Field, { source, at }: Assignment): Place {
  const lead = /^[\w.-]+=["']?/.exec(source)?.[0].length;
  return { ...place, text: source, at: (place.at ?? 0) + at, lead };
}

export function readUnit(name: string, unitFiles: readonly NodeFile[], all: readonly NodeFile[]): Unit {
  const variables = new Map<string, Variable>();
  let partial = false;
  const take = (file: NodeFile, assignments: readonly UnitAssignment[]): void => {
    if (!file.content) partial = true;
    for (const assignment of assignments.filter((candidate) => isProxyVariable(candidate.name))) {
      const place = file.content ? placeOfAssignment(file.content, assignment) : file.place;
      variables.set(assignment.name, {
        value: assignment.value,
        place,
        derived: assignment.mishap !== undefined && assignment.mishap !== 'specifier',
      });
    }
  };
  const files = unitFiles
    .filter(({ path, content }) => /proxy/i.test(path) || /_proxy|EnvironmentFile/i.test(content?.value ?? ''))
    .map((file) => ({ ...file, dropIn: file.content && parseDropIn(file.content.value) }))
    .sort((a, b) => compareText(posix.basename(a.path), posix.basename(b.path)));
  const effective = files.filter(({ path }) => path.endsWith('.conf'));
  for (const file of effective) take(file, file.dropIn?.assignments ?? []);
  // What an environment file sets wins over every Environment= line.
  for (const path of effective.flatMap(({ dropIn }) => dropIn?.environmentFiles ?? [])) {
    const file = all.find((candidate) => candidate.path === path);
    if (file)
      take(
        file,
        parseEnvFile(file.content?.value ?? '').filter(({ isExported }) => !isExported),
      );
    else partial ||= /proxy|^\/etc\/environment$/i.test(path);
  }
  return { name, files, environment: { variables, partial } };
}
