import { CommanderError } from 'commander';
import { fileErrorCause, InputError } from '../core/values';
import { EXIT, note } from '../terminal';
import { createProgram } from './program';

for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    // `| head` closes the pipe early, which is no failure of ours.
    if (error.code === 'EPIPE' || stream === process.stderr) return;
    note(`error: the output cannot be written: ${fileErrorCause(error)}.`);
    process.exit(EXIT.unusable);
  });
}

createProgram()
  .parseAsync()
  .catch((error: unknown) => {
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.clean : EXIT.unusable;
    if (error instanceof InputError) note(`error: ${error.message}`);
    else if (!(error instanceof CommanderError)) note(`This is a bug in cdk8s-noproxy:\n${(error as Error).stack}`);
  });
