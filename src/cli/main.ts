#!/usr/bin/env node
import module from 'node:module';

// From Node 22.1, V8's compiled code is kept between runs. That holds only for what is loaded afterwards.
(module as { enableCompileCache?(): unknown }).enableCompileCache?.();
void import('./run.js');
