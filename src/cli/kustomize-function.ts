// Kustomize before 5.7 passes a function no arguments, so it has a program of its own.
process.argv.splice(2, 0, 'kustomize');
void import('./main.js');
