// All that the page and the server say to each other. Each question is a POST of JSON.

export type Domain = "point" | "vertex" | "primitive" | "detail";
export type Triple = [number, number, number];
export type Pixel = [number, number];

/** As a recipe holds it. Text that stands for a number is an expression. */
export type Value = number | string | boolean | Value[] | { text: string };

// ---- The registry; docs/registry.md explains ----

export interface Option {
  name: string;
  type: "flag" | "integer" | "real" | "text" | "choice" | "path";
  help: string;
  form: string;
  default: string;
  required?: boolean;
  positional?: boolean;
  repeatable?: boolean;
  range?: [number, number];
  excludes?: [boolean, boolean];
  size?: number;
  list?: boolean;
  syntax?: "plain" | "selection" | "code" | "vex";
  choices?: string[];
}

export interface Step {
  name: string;
  summary: string;
  example: string;
  section: string;
  inputs: number;
  any_inputs?: boolean;
  report?: boolean;
  options: Option[];
}

// ---- The state ----

export interface Range {
  low: number;
  high: number;
  increment: number;
}

export interface Parameter {
  name: string;
  source: Value;
  numbers: number[];
  range: Range | null;
}

export interface RecipeNode {
  /** "loop/node". Its inputs are named as in the file, without their loops. */
  path: string;
  step: string;
  inputs: string[];
  options: Record<string, Value>;
  isBypassed: boolean;
  isOutput: boolean;
}

export interface Recipe {
  parameters: Parameter[];
  nodes: RecipeNode[];
}

/** An attribute or a group. */
export interface Source {
  domain: Domain;
  isGroup: boolean;
  name: string;
}

export interface Model {
  serial: number;
  /** Empty for the output. */
  node: string;
  counts: Record<Domain, number>;
  triangles: number;
  placements: number;
  sources: Source[];
}

export interface Cook {
  isBusy: boolean;
  fraction: number;
  failure: { message: string; node: string } | null;
  warnings: string[];
  seconds: number;
  secondsByNode: Record<string, number>;
  cooked: string[];
  /** The last good one. */
  model: Model;
}

export interface RecipeFile {
  name: string;
  text: string;
  isSaved: boolean;
  isChanged: boolean;
  isRestored: boolean;
  hasConflict: boolean;
  fileError: string;
  draftError: string;
  canUndo: boolean;
  canRedo: boolean;
}

export interface State {
  serial: number;
  file: RecipeFile;
  recipe: Recipe;
  viewed: string;
  cook: Cook;
}

// ---- Changes ----

export type Edit =
  | { kind: "set-parameter" | "add-parameter"; name: string; value: Value }
  | { kind: "remove-parameter"; name: string }
  | { kind: "set-range"; name: string; range: Range | null }
  | { kind: "set-option"; node: string; option: string; value: Value | null }
  | {
      kind: "add";
      node: string;
      step: string;
      inputs: string[];
      options: Record<string, Value>;
      after?: string;
    }
  | { kind: "remove" | "set-output"; node: string }
  | { kind: "rename"; node: string; name: string }
  | { kind: "rewire"; node: string; inputs: string[] }
  | { kind: "bypass"; node: string; isBypassed: boolean };

export type Change = (
  Edit | { kind: "undo" | "redo" | "save" | "view" } | { kind: "resolve"; keepsOwn: boolean }
) & {
  /** Edits in a row that have the same are one step of undo. */
  merge?: string;
  /** The node to show from now on. */
  view?: string;
};

// ---- Models ----

/** The offset and length of some bytes in a Parcel. */
export type Place = [number, number];

export interface TextureLook {
  key: string;
  uvSet: number;
  scale: Pixel;
  offset: Pixel;
  rotation: number;
  /** 0 repeats, 1 clamps and 2 mirrors. */
  wrap: [number, number];
  isBlocky: boolean;
}

export type Slot = "colour" | "emission" | "normal" | "metallicRoughness" | "occlusion" | "light";

export interface Look {
  colour: Triple;
  alpha: number;
  blends: boolean;
  cutoff: number;
  emission: Triple;
  roughness: number;
  metallic: number;
  isUnlit: boolean;
  textures: Partial<Record<Slot, TextureLook>>;
}

export interface Part {
  /** Three float32 each; normals have three int16, colours four uint16, and UVs two float32. */
  positions: Place;
  normals: Place | null;
  colours: Place | null;
  hasAlpha: boolean;
  uvs: (Place | null)[];
  /** These three are uint32. */
  triangles: Place;
  lines: Place;
  edges: Place | null;
  ranges: { first: number; count: number; material: Look | null }[];
  /** Of its placements. The first part is the model's own geometry, and has none. */
  matrices?: Place;
  tints?: Place;
}

export interface Drawing {
  parts: Part[];
  /** A position and a colour each. */
  loosePoints: Place;
  bounds: [Triple, Triple] | null;
  legend: [number, number] | null;
}

export interface Camera {
  eye: Triple;
  target: Triple;
  up: Triple;
  fov: number;
  width: number;
  height: number;
}

export interface Picked {
  domain: Domain;
  numbers: number[];
}

/** A point's number and position. */
export type Label = [number, number, number, number];

/** For each name, the question and its answer. */
interface Questions {
  steps: [object, Step[]];
  /** It waits until the state's serial number is another. */
  state: [{ after: number }, State];
  change: [Change, null];
  pick: [{ model: number; camera: Camera; domain: Domain; at: Pixel; from?: Pixel }, Picked];
  labels: [{ model: number; camera: Camera }, Label[]];
  /** A heading and the rows, with tabs between the cells. */
  rows: [{ model: number; domain: Domain; first: number; count: number }, string];
  export: [
    { model: number; file: string; replaces: boolean; options: Record<string, string | boolean> },
    { inTheWay: string | null; warnings: string[] },
  ];
}

/** Those whose answers have arrays. */
interface LargeQuestions {
  drawing: [{ model: number; withEdges: boolean; colours: Source | null }, Drawing];
  /** With a width, the bytes are RGBA from the top; else they are a file's. */
  picture: [{ model: number; key: string }, { bytes: Place; width?: number }];
  outlines: [{ model: number; domain: Domain; pattern: string }, { ends: Place; corners: Place }];
}

/** The server would not do it. Any other error means that it could not be reached. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }

  /** A newer model is on its way, so there is nothing to tell the user. */
  get isStale(): boolean {
    return this.status === 410;
  }
}

async function post(name: string, question: object): Promise<Response> {
  const response = await fetch(`api/${name}`, { method: "POST", body: JSON.stringify(question) });
  if (response.ok) return response;
  throw new Refusal(((await response.json()) as { message: string }).message, response.status);
}

export async function ask<Name extends keyof Questions>(
  name: Name,
  question: Questions[Name][0],
): Promise<Questions[Name][1]> {
  return (await (await post(name, question)).json()) as Questions[Name][1];
}

interface ArrayType<Made> {
  BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBuffer, offset: number, length: number): Made;
}

/** The length of some JSON, that JSON, and then the arrays to which it refers. */
export class Parcel<Header> {
  readonly header: Header;
  private readonly start: number;

  constructor(private readonly buffer: ArrayBuffer) {
    const length = new DataView(buffer).getUint32(0, true);
    this.header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length))) as Header;
    this.start = 4 + length;
  }

  array<Made>(type: ArrayType<Made>, [offset, bytes]: Place): Made {
    return new type(this.buffer, this.start + offset, bytes / type.BYTES_PER_ELEMENT);
  }
}

export async function askLarge<Name extends keyof LargeQuestions>(
  name: Name,
  question: LargeQuestions[Name][0],
): Promise<Parcel<LargeQuestions[Name][1]>> {
  return new Parcel(await (await post(name, question)).arrayBuffer());
}
