// The whole program again, as a part that is not compiled ahead. A command that only looks something up calls so little
// of it that reading all its bytecode would cost more than it saves.
export { main } from './main.ts';
