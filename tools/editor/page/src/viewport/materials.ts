// Kiln's materials as three.js ones. Each is kept from one cook to the next, since a new one means
// compiling a shader and uploading its pictures.

import * as three from "three";

import {
  askLarge,
  type Drawing,
  type Look,
  type Part,
  Refusal,
  type Slot,
  type TextureLook,
} from "../protocol";
import { complain, type Display } from "../store";

const PLAIN: Look = {
  colour: [1, 1, 1],
  alpha: 1,
  blends: false,
  cutoff: 0,
  emission: [0, 0, 0],
  roughness: 0.8,
  metallic: 0,
  isUnlit: false,
  textures: {},
};
const CLAY: Look = { ...PLAIN, colour: [0.55, 0.53, 0.5] };
const WRAPS = [three.RepeatWrapping, three.ClampToEdgeWrapping, three.MirroredRepeatWrapping];

/** Keeps what was asked for since the last sweep. */
class Cache<Item extends { dispose(): void } | null> {
  private readonly items = new Map<string, Item>();
  private readonly used = new Set<string>();

  has(key: string): boolean {
    return this.items.has(key);
  }

  get(key: string, make: () => Item): Item {
    if (!this.items.has(key)) this.items.set(key, make());
    this.used.add(key);
    return this.items.get(key) as Item;
  }

  sweep(): void {
    for (const [key, item] of this.items) {
      if (this.used.has(key)) continue;
      item?.dispose();
      this.items.delete(key);
    }
    this.used.clear();
  }
}

/** Null if it cannot be read, which is said once. */
async function fetchPicture(model: number, key: string): Promise<three.Texture | null> {
  try {
    const parcel = await askLarge("picture", { model, key });
    const { bytes: place, width } = parcel.header;
    const bytes = parcel.array(Uint8Array<ArrayBuffer>, place);
    if (width) return new three.DataTexture(bytes, width, bytes.length / (4 * width));
    return new three.Texture(
      await createImageBitmap(new Blob([bytes]), {
        premultiplyAlpha: "none",
        colorSpaceConversion: "none",
      }),
    );
  } catch (error) {
    if (error instanceof Refusal && error.isStale) throw error;
    complain(
      error instanceof Refusal
        ? error
        : new Refusal("This browser cannot read one of the textures.", 0),
    );
    return null;
  }
}

/** Squares whose hue changes along u and whose lightness changes along v. */
function makeChecker(): three.Texture {
  const canvas = Object.assign(document.createElement("canvas"), { width: 1024, height: 1024 });
  const pen = canvas.getContext("2d")!;
  pen.font = "22px sans-serif";
  pen.textAlign = "center";
  for (let column = 0; column < 16; ++column) {
    for (let row = 0; row < 16; ++row) {
      pen.fillStyle = `hsl(${20 * column} 35% ${((column + row) % 2 ? 42 : 66) + row}%)`;
      pen.fillRect(64 * column, 960 - 64 * row, 64, 64);
      pen.fillStyle = "#0009";
      pen.fillText(
        `${String.fromCharCode(65 + column)}${row + 1}`,
        64 * column + 32,
        1000 - 64 * row,
      );
    }
  }
  const texture = new three.CanvasTexture(canvas);
  return Object.assign(texture, {
    colorSpace: three.SRGBColorSpace,
    wrapS: WRAPS[0],
    wrapT: WRAPS[0],
    anisotropy: 8,
  });
}

/** Kiln transforms coordinates as glTF does: from the top left, with v downward. */
function laidOut(picture: three.Texture, look: TextureLook, slot: Slot): three.Texture {
  const texture = picture.clone();
  const [cos, sin] = [Math.cos(look.rotation), Math.sin(look.rotation)];
  const [u, v] = look.scale;
  texture.matrix.set(
    cos * u,
    -sin * v,
    look.offset[0] + sin * v,
    -sin * u,
    -cos * v,
    look.offset[1] + cos * v,
    0,
    0,
    1,
  );
  return Object.assign(texture, {
    matrixAutoUpdate: false,
    flipY: false,
    channel: Math.min(look.uvSet, 3),
    wrapS: WRAPS[look.wrap[0]],
    wrapT: WRAPS[look.wrap[1]],
    colorSpace: ["colour", "emission", "light"].includes(slot)
      ? three.SRGBColorSpace
      : three.NoColorSpace,
    magFilter: look.isBlocky ? three.NearestFilter : three.LinearFilter,
    minFilter: three.LinearMipmapLinearFilter,
    generateMipmaps: true,
    anisotropy: 8,
    needsUpdate: true,
  });
}

export class Materials {
  private readonly pictures = new Cache<three.Texture | null>();
  private readonly textures = new Cache<three.Texture>();
  private readonly materials = new Cache<three.Material>();

  async fetchPictures(model: number, drawing: Drawing): Promise<void> {
    const looks = drawing.parts.flatMap((part) =>
      part.ranges.flatMap((range) => Object.values(range.material?.textures ?? {})),
    );
    for (const { key } of looks) {
      const picture = this.pictures.has(key) ? null : await fetchPicture(model, key);
      this.pictures.get(key, () => picture);
    }
  }

  of(own: Look | null, part: Part, display: Display): three.Material {
    const isChecker = display.shading === "checker";
    const hasColours = part.colours !== null && !isChecker;
    const look = isChecker || display.colours ? PLAIN : (own ?? (hasColours ? PLAIN : CLAY));
    const map = (slot: Slot): three.Texture | null => {
      const texture = look.textures[slot];
      const picture = texture && this.pictures.get(texture.key, () => null);
      return picture
        ? this.textures.get(JSON.stringify([slot, texture]), () => laidOut(picture, texture, slot))
        : null;
    };
    const shared = {
      color: new three.Color(...look.colour),
      map: isChecker ? this.textures.get("checker", makeChecker) : map("colour"),
      aoMap: map("occlusion"),
      opacity: look.alpha,
      transparent:
        look.cutoff === 0 && (look.blends || look.alpha < 1 || (hasColours && part.hasAlpha)),
      alphaTest: look.cutoff,
      vertexColors: hasColours,
      side: three.DoubleSide,
      polygonOffset: true, // So that edges show.
      polygonOffsetFactor: 1,
      polygonOffsetUnits: 1,
    };
    const light = map("light");
    const isUnlit = display.shading === "unlit" || look.isUnlit || light !== null;
    const lit = {
      flatShading: part.normals === null,
      roughness: look.roughness,
      metalness: 0.7 * look.metallic, // With nothing round it to reflect, a true metal would be black.
      emissive: new three.Color(...look.emission),
      emissiveMap: map("emission"),
      normalMap: map("normal"),
      normalScale: new three.Vector2(1, -1),
      roughnessMap: map("metallicRoughness"),
      metalnessMap: map("metallicRoughness"),
    };
    const key = JSON.stringify([
      look,
      isChecker,
      isUnlit,
      hasColours,
      shared.transparent,
      lit.flatShading,
    ]);
    return this.materials.get(key, () =>
      isUnlit
        ? new three.MeshBasicMaterial({ ...shared, lightMap: light, lightMapIntensity: Math.PI })
        : new three.MeshStandardMaterial({ ...shared, ...lit }),
    );
  }

  /** Frees what the last model did not use. Call it once that has been drawn, so that a shader
   * which both need is not compiled again. */
  sweep(): void {
    for (const cache of [this.materials, this.textures, this.pictures]) cache.sweep();
  }
}
