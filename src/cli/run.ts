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
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.clean : EXIT.unusable;
      return;
    }
    note(
      error instanceof InputError
        ? `error: ${error.message}`
        : `This is a bug in cdk8s-noproxy:\n${(error as Error).stack}`,
    );
    process.exitCode = EXIT.unusable;
  });
