import { CommanderError } from 'commander';
import { InputError } from '../core/values';
import { createProgram } from './program';
import { EXIT, note } from './terminal';

// `| head` closes the pipe early, which is no failure of ours.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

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
