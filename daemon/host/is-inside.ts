import path from "node:path";

/** Whether `target` is `folder` or lies below it. It follows no link. */
export function isInside(target: string, folder: string): boolean {
  const relative = path.relative(folder, target);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}
