export const EXIT = { done: 0, needsYou: 1, usage: 2 };
