/** Why a file cannot be a source. One that the user named is refused; one in a folder is left out. */
export class Unusable extends Error {
  constructor(
    /** It follows "it", as in "is a scan". */
    readonly problem: string,
    readonly fix: string,
  ) {
    super(`${problem}. ${fix}`);
  }
}
