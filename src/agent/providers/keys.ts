// Every job reads this as it starts, so it imports nothing.

/** The model makers' API keys. They are secrets of a job whether or not it uses them. */
export const KEYS = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY"];

/** The action's input that stands for a variable. */
export const inputFor = (variable: string): string => variable.toLowerCase().replaceAll("_", "-");
