// From a drawing's buffers to three.js objects. The buffers are used where they lie.

import * as three from "three";

import type { Drawing, Parcel, Part } from "../protocol";
import type { Display } from "../store";
import type { Materials } from "./materials";

const MOST_NORMALS = 200_000;

/** three.js has no instanced lines of its own. */
function lineMaterial(colour: number, opacity: number): three.ShaderMaterial {
  return new three.ShaderMaterial({
    uniforms: {
      colour: {
        value: new three.Vector4(
          ...new three.Color().setHex(colour, three.LinearSRGBColorSpace),
          opacity,
        ),
      },
    },
    vertexShader: `attribute mat4 placement;
      void main() { gl_Position = projectionMatrix * modelViewMatrix * placement * vec4(position, 1.0); }`,
    fragmentShader: "uniform vec4 colour; void main() { gl_FragColor = colour; }",
    transparent: true,
    depthWrite: false,
  });
}

const WIRE = lineMaterial(0x101014, 0.45);
const LAYOUT_WIRE = lineMaterial(0xe8e4de, 0.6);
const POLYLINES = lineMaterial(0xe8e4de, 1);
const NORMALS = lineMaterial(0x58c8ff, 0.9);
const DOTS = new three.PointsMaterial({ size: 5, sizeAttenuation: false, vertexColors: true });
const ISLANDS = new three.MeshBasicMaterial({
  color: 0xf08a3c,
  opacity: 0.25,
  transparent: true,
  side: three.DoubleSide,
  depthTest: false,
  forceSinglePass: true,
});
const ONCE = new Float32Array(new three.Matrix4().elements);

/** Finding bounds would mean reading every position, so nothing is culled. */
export function unculled<Shape extends three.Mesh | three.Line | three.Points>(
  shape: Shape,
): Shape {
  shape.geometry.boundingSphere = new three.Sphere();
  return Object.assign(shape, { frustumCulled: false });
}

function linesOf(
  positions: three.BufferAttribute,
  indices: Uint32Array | null,
  matrices: Float32Array,
  material: three.Material,
): three.LineSegments {
  const geometry = new three.InstancedBufferGeometry();
  geometry
    .setAttribute("position", positions)
    .setAttribute("placement", new three.InstancedBufferAttribute(matrices, 16));
  geometry.setIndex(indices && new three.BufferAttribute(indices, 1));
  geometry.instanceCount = matrices.length / 16;
  return unculled(new three.LineSegments(geometry, material));
}

function surfaceOf(parcel: Parcel<Drawing>, part: Part, display: Display): three.BufferGeometry {
  const geometry = new three.BufferGeometry();
  geometry.setIndex(new three.BufferAttribute(parcel.array(Uint32Array, part.triangles), 1));
  geometry.setAttribute(
    "position",
    new three.BufferAttribute(parcel.array(Float32Array, part.positions), 3),
  );
  if (part.normals)
    geometry.setAttribute(
      "normal",
      new three.BufferAttribute(parcel.array(Int16Array, part.normals), 3, true),
    );
  if (part.colours)
    geometry.setAttribute(
      "color",
      new three.BufferAttribute(parcel.array(Uint16Array, part.colours), 4, true),
    );
  const sets = display.shading === "checker" ? [part.uvs[display.uvSet]] : part.uvs.slice(0, 4);
  sets.forEach((place, set) => {
    if (place)
      geometry.setAttribute(
        `uv${set || ""}`,
        new three.BufferAttribute(parcel.array(Float32Array, place), 2),
      );
  });
  part.ranges.forEach(({ first, count }, i) => geometry.addGroup(first, count, i));
  return geometry;
}

/** A line from each render vertex, or from as many as can be told apart. */
function normalsOf(surface: three.BufferGeometry, length: number): three.BufferAttribute {
  const ends: number[] = [];
  const [from, along] = [new three.Vector3(), new three.Vector3()];
  const positions = surface.getAttribute("position");
  if (surface.hasAttribute("normal")) {
    for (let i = 0; i < positions.count; i += Math.ceil(positions.count / MOST_NORMALS)) {
      from.fromBufferAttribute(positions, i);
      ends.push(
        ...from,
        ...from.addScaledVector(
          along.fromBufferAttribute(surface.getAttribute("normal"), i),
          length,
        ),
      );
    }
  } else {
    // It is shaded flat, so each triangle has its own.
    const index = surface.getIndex()!;
    const triangle = new three.Triangle();
    for (let i = 0; i < index.count; i += 3 * Math.ceil(index.count / 3 / MOST_NORMALS)) {
      triangle.setFromAttributeAndIndices(
        positions,
        index.getX(i),
        index.getX(i + 1),
        index.getX(i + 2),
      );
      ends.push(
        ...triangle.getMidpoint(from),
        ...from.addScaledVector(triangle.getNormal(along), length),
      );
    }
  }
  return new three.Float32BufferAttribute(ends, 3);
}

function shapesOf(
  parcel: Parcel<Drawing>,
  part: Part,
  display: Display,
  materials: Materials,
  size: number,
): three.Object3D[] {
  const surface = surfaceOf(parcel, part, display);
  const looks = part.ranges.map((range) => materials.of(range.material, part, display));
  const matrices = part.matrices ? parcel.array(Float32Array, part.matrices) : ONCE;
  let mesh: three.Mesh = new three.Mesh(surface, looks);
  if (part.tints) {
    mesh = Object.assign(new three.InstancedMesh(surface, looks, 0), {
      count: matrices.length / 16,
      boundingSphere: new three.Sphere(),
      instanceMatrix: new three.InstancedBufferAttribute(matrices, 16),
      instanceColor: new three.InstancedBufferAttribute(parcel.array(Float32Array, part.tints), 3),
    });
  }

  const positions = surface.getAttribute("position") as three.BufferAttribute;
  const shapes: three.Object3D[] = [unculled(mesh)];
  if (part.lines[1] > 0)
    shapes.push(linesOf(positions, parcel.array(Uint32Array, part.lines), matrices, POLYLINES));
  if (part.edges)
    shapes.push(linesOf(positions, parcel.array(Uint32Array, part.edges), matrices, WIRE));
  if (display.normals)
    shapes.push(linesOf(normalsOf(surface, 0.02 * size), null, matrices, NORMALS));
  return shapes;
}

export function modelOf(
  parcel: Parcel<Drawing>,
  display: Display,
  materials: Materials,
  size: number,
): three.Object3D[] {
  const loose = new three.InterleavedBuffer(
    parcel.array(Float32Array, parcel.header.loosePoints),
    6,
  );
  const dots = new three.BufferGeometry()
    .setAttribute("position", new three.InterleavedBufferAttribute(loose, 3, 0))
    .setAttribute("color", new three.InterleavedBufferAttribute(loose, 3, 3));
  const shapes = parcel.header.parts.flatMap((part) =>
    shapesOf(parcel, part, display, materials, size),
  );
  return loose.count > 0 ? [...shapes, unculled(new three.Points(dots, DOTS))] : shapes;
}

/** Each polygon where its texture coordinates are. Overlaps show as brighter. */
export function layoutOf(parcel: Parcel<Drawing>, uvSet: number): three.Object3D[] {
  return parcel.header.parts.flatMap((part) => {
    const uvs = part.uvs[uvSet];
    if (!uvs || !part.edges) return [];
    const places = new three.BufferAttribute(parcel.array(Float32Array, uvs), 2);
    const faces = new three.BufferGeometry().setAttribute("position", places);
    faces.setIndex(new three.BufferAttribute(parcel.array(Uint32Array, part.triangles), 1));
    return [
      unculled(new three.Mesh(faces, ISLANDS)),
      linesOf(places, parcel.array(Uint32Array, part.edges), ONCE, LAYOUT_WIRE),
    ];
  });
}
