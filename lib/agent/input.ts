import { ToolkitError } from '../../core/errors.ts';
import type { InputSchema } from './tool.ts';

function typeOf(value: unknown): string {
  return value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
}

function faultOf(value: unknown, { type, enum: choices }: { type?: unknown; enum?: unknown }): string | undefined {
  const types = type === undefined ? [] : [type].flat();
  const fits = (one: unknown): boolean => (one === 'integer' ? Number.isInteger(value) : one === typeOf(value));
  if (types.length > 0 && !types.some(fits)) return `must be of type ${types.join(' or ')}, and is ${typeOf(value)}`;
  if (!Array.isArray(choices) || choices.some((choice) => JSON.stringify(choice) === JSON.stringify(value)))
    return undefined;
  return `must be one of ${JSON.stringify(choices)}`;
}

/** Checks what models most often get wrong: a missing argument, one of the wrong type, or a made-up choice. */
export function checkTopLevel(input: unknown, { required = [], properties = {} }: InputSchema): unknown {
  if (typeOf(input) !== 'object') throw new ToolkitError(`The arguments must be an object, and are ${typeOf(input)}.`);
  const given = new Map(Object.entries(input as object));
  const faults = [
    ...required.filter((name) => given.get(name) === undefined).map((name) => `"${name}" is missing`),
    ...Object.entries(properties).flatMap(([name, schema]) => {
      const fault = given.get(name) === undefined ? undefined : faultOf(given.get(name), schema);
      return fault ? `"${name}" ${fault}` : [];
    }),
  ];
  if (faults.length > 0) throw new ToolkitError(`The arguments are not valid: ${faults.join('; ')}.`);
  return input;
}
