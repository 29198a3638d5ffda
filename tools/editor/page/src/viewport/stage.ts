// The three.js scene, its camera and its canvases. It draws only when something has changed.

import * as three from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

import type { Camera, Drawing, Label, Parcel } from "../protocol";
import type { Display } from "../store";
import { Materials } from "./materials";
import { layoutOf, modelOf, unculled } from "./shapes";

const UNIT_SQUARE = new three.Box3(new three.Vector3(), new three.Vector3(1, 1, 0));
const MARK = { color: 0xffa040, depthTest: false, transparent: true };
const MARK_LINES = new three.LineBasicMaterial(MARK);
const MARK_FACES = new three.MeshBasicMaterial({
  ...MARK,
  opacity: 0.35,
  side: three.DoubleSide,
  forceSinglePass: true,
});
const MARK_DOTS = new three.PointsMaterial({ ...MARK, size: 7, sizeAttenuation: false });

function replaceChildren(group: three.Group, shapes: three.Object3D[]): void {
  for (const old of group.children) {
    (old as three.Mesh).geometry.dispose();
    if (old instanceof three.InstancedMesh) old.dispose();
  }
  group.clear();
  for (const shape of shapes) group.add(shape);
}

class Stage {
  readonly materials = new Materials();
  readonly controls: OrbitControls;
  private readonly camera = new three.PerspectiveCamera(30);
  private readonly scene = new three.Scene();
  private readonly model = new three.Group();
  private readonly marks = new three.Group();
  private readonly grid = new three.GridHelper(1, 20, 0x57524c, 0x3a3733);
  private readonly overlay = document.createElement("canvas");
  private renderer?: three.WebGLRenderer;
  private bounds = new three.Box3();
  private labels: Label[] = [];
  private isFlat = false;
  private framed?: three.Box3; // What the camera was fitted to, until the user moves it.
  private isDue = false;
  private needsSweep = false;

  constructor() {
    // The lamps go with the camera, so that no side is ever dark.
    const key = new three.DirectionalLight(0xfff4e8, 2.1);
    const fill = new three.DirectionalLight(0xdde8ff, 0.5);
    key.position.set(-0.7, 0.8, 0.8);
    fill.position.set(1, 0, 0.3);
    this.camera.add(key, key.target, fill, fill.target);
    this.scene.add(
      this.camera,
      this.model,
      this.marks,
      this.grid,
      new three.HemisphereLight(0xe4ecff, 0x6a6058, 0.9),
    );
    // The grid is behind all else, or it would show through a sheet that lies on it.
    this.grid.renderOrder = -1;
    this.grid.material.depthWrite = false;
    this.grid.scale.setScalar(10);
    this.camera.position.set(2.4, 1.8, 4);
    this.controls = new OrbitControls(this.camera);
    this.controls.zoomToCursor = true;
    this.controls.addEventListener("change", () => this.redraw());
    this.controls.addEventListener("start", () => (this.framed = new three.Box3()));
  }

  /** Throws if the browser has no WebGL. */
  mount(parent: HTMLElement): void {
    const renderer = new three.WebGLRenderer({ antialias: true, alpha: true });
    this.renderer = renderer;
    parent.prepend(renderer.domElement, this.overlay);
    this.controls.connect(parent);
    this.controls.listenToKeyEvents(parent);
    new ResizeObserver(() => {
      const [width, height] = [Math.max(parent.clientWidth, 1), Math.max(parent.clientHeight, 1)];
      renderer.setDrawingBufferSize(width, height, devicePixelRatio);
      Object.assign(this.overlay, {
        width: width * devicePixelRatio,
        height: height * devicePixelRatio,
      });
      this.camera.aspect = width / height;
      if (this.framed?.isEmpty() === false) this.frame();
      this.draw();
    }).observe(parent);
  }

  show(parcel: Parcel<Drawing>, display: Display): void {
    const wasFlat = this.isFlat;
    const corners = parcel.header.bounds;
    this.isFlat = display.shading === "layout";
    this.bounds = this.isFlat ? UNIT_SQUARE : new three.Box3().setFromArray(corners?.flat() ?? []);
    const size = this.bounds.getSize(new three.Vector3()).length();
    replaceChildren(
      this.model,
      this.isFlat
        ? layoutOf(parcel, display.uvSet)
        : modelOf(parcel, display, this.materials, size),
    );
    this.needsSweep = true;
    this.marks.visible = !this.isFlat;
    if (wasFlat !== this.isFlat) this.turn();
    if (!this.framed || wasFlat !== this.isFlat) this.frame();
    this.redraw();
  }

  /** A layout is seen from straight on, and dragging moves it. */
  private turn(): void {
    this.controls.enableRotate = !this.isFlat;
    this.controls.mouseButtons.LEFT = this.isFlat ? three.MOUSE.PAN : three.MOUSE.ROTATE;
    this.camera.position
      .copy(this.controls.target)
      .add(this.isFlat ? { x: 0, y: 0, z: 1 } : { x: 2.4, y: 1.8, z: 4 });
  }

  frame(): void {
    if (this.bounds.isEmpty()) return;
    const { center, radius } = this.bounds.getBoundingSphere(new three.Sphere());
    const halfView = Math.atan(
      Math.tan(three.MathUtils.degToRad(this.camera.fov / 2)) * Math.min(this.camera.aspect, 1),
    );
    const away = this.camera.position.clone().sub(this.controls.target).normalize();
    this.camera.position
      .copy(center)
      .addScaledVector(away, ((this.isFlat ? 0.82 : 1) * (radius || 1)) / Math.sin(halfView));
    this.controls.target.copy(center);
    this.controls.update();
    this.framed = this.bounds;

    const side = 2 * 10 ** Math.ceil(Math.log10(radius || 1));
    const snapped = (at: number): number => Math.round((20 * at) / side) * (side / 20);
    this.grid.scale.setScalar(this.isFlat ? 1 : side);
    this.grid.rotation.x = this.isFlat ? Math.PI / 2 : 0;
    this.grid.position.copy(
      this.isFlat ? center : { x: snapped(center.x), y: -1e-4 * side, z: snapped(center.z) },
    );
  }

  zoom(factor: number): void {
    this.camera.position.lerp(this.controls.target, 1 - factor);
    this.controls.update();
  }

  /** Shows the picked elements, from the ends of line segments and the corners of triangles. */
  mark(ends: Float32Array, corners: Float32Array, asDots: boolean): void {
    const geometryOf = (positions: Float32Array): three.BufferGeometry =>
      new three.BufferGeometry().setAttribute("position", new three.BufferAttribute(positions, 3));
    const shapes = asDots
      ? [new three.Points(geometryOf(ends), MARK_DOTS)]
      : [
          new three.LineSegments(geometryOf(ends), MARK_LINES),
          new three.Mesh(geometryOf(corners), MARK_FACES),
        ];
    for (const shape of shapes) unculled(shape).renderOrder = 1;
    replaceChildren(this.marks, ends.length > 0 ? shapes : []);
    this.redraw();
  }

  label(labels: Label[]): void {
    this.labels = labels;
    this.redraw();
  }

  view(): Camera {
    return {
      eye: this.camera.position.toArray(),
      target: this.controls.target.toArray(),
      up: new three.Vector3(0, 1, 0).applyQuaternion(this.camera.quaternion).toArray(),
      fov: this.camera.fov,
      width: this.overlay.clientWidth,
      height: this.overlay.clientHeight,
    };
  }

  private redraw(): void {
    if (!this.isDue) requestAnimationFrame(() => this.draw());
    this.isDue = true;
  }

  private draw(): void {
    this.isDue = false;
    const distance = this.controls.getDistance();
    const reach = this.bounds.isEmpty()
      ? 0
      : this.bounds.distanceToPoint(this.camera.position) +
        this.bounds.min.distanceTo(this.bounds.max);
    this.camera.near = distance / 200;
    this.camera.far = Math.max(20 * distance, 2 * reach);
    this.camera.updateProjectionMatrix();
    this.renderer?.render(this.scene, this.camera);
    if (this.needsSweep) this.materials.sweep();
    this.needsSweep = false;
    this.drawLabels();
  }

  private drawLabels(): void {
    const { width, height } = this.overlay;
    const pen = this.overlay.getContext("2d")!;
    pen.clearRect(0, 0, width, height);
    Object.assign(pen, {
      font: `${11 * devicePixelRatio}px sans-serif`,
      fillStyle: "#9fdcff",
      strokeStyle: "#000c",
      lineWidth: 3,
      lineJoin: "round",
    });
    for (const [number, ...position] of this.isFlat ? [] : this.labels) {
      const { x, y, z } = new three.Vector3(...position).project(this.camera);
      if (Math.abs(z) > 1) continue;
      const [left, top] = [((x + 1) * width) / 2, ((1 - y) * height) / 2];
      pen.fillRect(left - 1.5, top - 1.5, 3, 3);
      pen.strokeText(String(number), left + 4, top - 3);
      pen.fillText(String(number), left + 4, top - 3);
    }
  }
}

export const stage = new Stage();
