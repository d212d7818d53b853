import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';

export interface Job {
  readonly command: readonly string[];
  /** Removed before each run, so that no run finds the output of the last. */
  readonly output?: string;
  /** The file for its standard input. */
  readonly input?: string;
  readonly exitCode?: number;
}

interface Measurement {
  readonly seconds: number;
  readonly megabytes: number;
}

// With this set, Node parses a whole CA store before it runs anything.
const { NODE_EXTRA_CA_CERTS, ...env } = process.env;

export function run({ command, input, output, exitCode = 0 }: Job, folder: string): Measurement {
  if (output) rmSync(output, { recursive: true, force: true });
  const report = join(folder, 'time.txt');
  const start = performance.now();
  const result = spawnSync('time', ['--quiet', '-f', '%M', '-o', report, ...command], {
    env,
    input: input ? readFileSync(input) : '',
    stdio: ['pipe', 'ignore', 'pipe'],
  });
  const seconds = (performance.now() - start) / 1000;
  if (result.status !== exitCode)
    throw new Error(`${command.join(' ')} failed: ${result.error?.message ?? result.stderr}`);
  return { seconds, megabytes: Number(readFileSync(report, 'utf8')) / 1024 };
}

/** The jobs take turns, so that a busy moment of the machine hits them all. Gives the median time and the peak memory. */
export function measure<Name extends string>(
  jobs: Record<Name, Job>,
  rounds: number,
  folder: string,
): Record<Name, Measurement> {
  const names = Object.keys(jobs) as Name[];
  const samples = Array.from({ length: rounds }, () => names.map((name) => run(jobs[name], folder)));
  return Object.fromEntries(
    names.map((name, index) => {
      const own = samples.map((round) => round[index]).sort((a, b) => a.seconds - b.seconds);
      return [
        name,
        { seconds: own[own.length >> 1].seconds, megabytes: Math.max(...own.map(({ megabytes }) => megabytes)) },
      ];
    }),
  ) as Record<Name, Measurement>;
}
