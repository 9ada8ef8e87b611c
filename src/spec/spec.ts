/** The files of a commit or of a folder on disk. Paths are relative, with forward slashes. */
export interface Tree {
  paths: Iterable<string>;
  read(path: string): Promise<Uint8Array | null>;
}

export interface SpecRef {
  format: "design-interrogator" | "spec-kit" | "kiro" | "openspec" | "bmad" | "boss" | "markdown";
  /** The file or folder that a person would name. */
  path: string;
  name: string;
}

export interface SpecRequirement {
  id: string;
  /** Its statement or title, then a line for each paragraph or list item that belongs to it. */
  text: string;
  file: string;
  line: number;
}

export type Concern = "requirements" | "architecture" | "decisions" | "ux" | "validation" | "tasks";

export interface SpecPart {
  file: string;
  concern: Concern;
  /** Superseded, removed and hidden text is blanked, and the line numbers hold. */
  text: string;
}

export interface Spec extends SpecRef {
  /** Of the live text. How a file was saved does not change it. */
  hash: string;
  /** Empty where the spec has no ids. An id that is defined twice is here twice. */
  requirements: SpecRequirement[];
  parts: SpecPart[];
  duplicates: string[];
  /** What is amiss in it. `notes` also say why it has no ids, which is no fault in prose. */
  warnings: string[];
  notes: string[];
}

/** What a reader found in one file. */
export interface Reading {
  requirements: SpecRequirement[];
  /** Those without one of the format's ids. A spec that has only these is prose. */
  unnumbered: SpecRequirement[];
  notes: string[];
}
