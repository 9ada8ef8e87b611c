/** The work could not be done just now, and a later job may do it. */
export class Busy extends Error {}
