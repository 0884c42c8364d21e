/** JSON Schemas by name. Each may refer to `$defs`. */
export interface Surface {
  /** What has no shape of its own, such as a route. */
  names: string[];
  accepts: Record<string, any>;
  gives: Record<string, any>;
  $defs: Record<string, any>;
}

type Direction = "accepts" | "gives";

const LOWER_LIMITS = ["minimum", "exclusiveMinimum", "minLength", "minItems"];
const UPPER_LIMITS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems"];

/** All that a program written for `before` could notice in `after`, other than additions. */
export function breakingChanges(before: Surface, after: Surface): string[] {
  const found = before.names.filter((name) => !after.names.includes(name)).map(gone);
  for (const direction of ["accepts", "gives"] as const) {
    const comparison = new Comparison(before, after, direction, found);
    for (const [name, schema] of Object.entries(before[direction])) {
      comparison.compare(name, schema, after[direction][name]);
    }
  }
  return [...new Set(found)];
}

function gone(name: string): string {
  return `${name} is gone`;
}

class Comparison {
  /** A named shape is reported once, and may hold itself. */
  private readonly comparedRefs = new Set<string>();

  constructor(
    private readonly before: Surface,
    private readonly after: Surface,
    private readonly direction: Direction,
    private readonly found: string[],
  ) {}

  compare(path: string, old: any, now: any): void {
    if (now === undefined) return void this.found.push(gone(path));
    if (this.direction === "accepts") this.compareDefaults(path, old, now);
    const refs = `${old.$ref} ${now.$ref}`;
    if (old.$ref && now.$ref && this.comparedRefs.has(refs)) return;
    this.comparedRefs.add(refs);

    const [olds, nows] = [formsOf(old, this.before), formsOf(now, this.after)];
    for (const form of olds) {
      const successor =
        nows.find((each) => nameOf(each) === nameOf(form)) ?? this.wider(form, nows);
      if (successor) this.compareForms(path, form, successor);
      else if (this.direction === "accepts" || form.type !== "null") {
        this.found.push(`${path} no longer ${this.direction} ${nameOf(form)}`);
      }
    }
    if (this.direction === "accepts" || olds.some(({ type }) => !type)) return;
    for (const form of nows.filter(({ type }) => !olds.some((each) => each.type === type))) {
      this.found.push(`${path} may now be ${nameOf(form)}`);
    }
  }

  private wider(form: any, nows: any[]) {
    if (this.direction === "gives") return undefined;
    const types = [undefined, form.type, form.type === "integer" && "number"];
    return nows.find(
      (each) => types.includes(each.type) && nameOf(each) === (each.type ?? "anything"),
    );
  }

  private compareForms(path: string, old: any, now: any): void {
    if (!now.type) return;
    for (const [key, schema] of Object.entries(old.properties ?? {})) {
      this.compare(`${path}.${key}`, schema, now.properties?.[key]);
    }
    for (const part of ["items", "additionalProperties", "propertyNames"]) {
      if (typeof old[part] === "object") this.compare(`${path}[]`, old[part], now[part] ?? {});
    }
    if (this.direction === "accepts") return this.compareDemands(path, old, now);
    for (const key of onlyIn(old.required, now.required)) {
      if (now.properties?.[key]) this.found.push(`${path}.${key} may now be absent`);
    }
  }

  private compareDemands(path: string, old: any, now: any): void {
    for (const key of onlyIn(now.required, old.required)) {
      this.found.push(`${path}.${key} is now required`);
    }
    const tighter = [
      ...LOWER_LIMITS.filter((limit) => now[limit] > (old[limit] ?? -Infinity)),
      ...UPPER_LIMITS.filter((limit) => now[limit] < (old[limit] ?? Infinity)),
      // Whether one pattern takes in another cannot be told.
      ...["pattern", "format", "allOf"].filter(
        (rule) => now[rule] && !isSame(now[rule], old[rule]),
      ),
      ...["additionalProperties"].filter((rule) => now[rule] === false && old[rule] !== false),
    ];
    for (const rule of tighter) {
      this.found.push(`${path} is narrower: ${rule} is now ${JSON.stringify(now[rule])}`);
    }
  }

  private compareDefaults(path: string, old: any, now: any): void {
    if ("default" in old && !isSame(old.default, now.default)) {
      this.found.push(`${path} has another default`);
    }
  }
}

/** Each alternative on its own: one type, one value, or one member of a union. */
function formsOf(schema: any, surface: Surface): any[] {
  const { $ref, anyOf = schema.oneOf, enum: values, type, ...rest } = schema;
  if ($ref) return formsOf(surface.$defs[$ref.split("/").at(-1)], surface);
  if (anyOf) return anyOf.flatMap((each) => formsOf(each, surface));
  if (values) return values.map((value) => ({ ...rest, type, const: value }));
  return [type].flat().map((each) => ({ ...rest, type: each }));
}

function nameOf(form: any): string {
  if ("const" in form) return JSON.stringify(form.const);
  const tag = Object.entries<any>(form.properties ?? {}).find(([, field]) => "const" in field);
  return tag ? `${tag[0]} ${JSON.stringify(tag[1].const)}` : (form.type ?? "anything");
}

function onlyIn(these: string[] = [], those: string[] = []): string[] {
  return these.filter((key) => !those.includes(key));
}

function isSame(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}
