#include "other_names.hpp"

#include <array>

#include <fmt/core.h>

#include "base/text.hpp"

namespace kiln::tool {
namespace {

struct OtherNames {
  std::string_view step;
  std::string_view houdini;  // With ", " between several.
  std::string_view blender;
};

constexpr auto other_names = std::to_array<OtherNames>({
    {"load", "File", "Import"},
    {"save", "File, ROP Geometry Output", "Export"},
    {"box", "Box", "Cube"},
    {"grid", "Grid", "Grid"},
    {"sphere", "Sphere", "UV Sphere"},
    {"icosphere", "Sphere, Platonic Solids", "Ico Sphere"},
    {"torus", "Torus", "Torus"},
    {"cylinder", "Tube", "Cylinder"},
    {"cone", "Tube", "Cone"},
    {"circle", "Circle", "Mesh Circle"},
    {"arc", "Circle", "Arc"},
    {"line", "Line", "Mesh Line"},
    {"helix", "Spiral", "Spiral"},
    {"polyline", "Add, Curve", ""},
    {"transform", "Transform, xform", "Transform"},
    {"match-size", "Match Size", ""},
    {"merge", "Merge", "Join Geometry"},
    {"mirror", "Mirror", "Mirror"},
    {"copy", "Copy and Transform, copyxform", "Array"},
    {"copy-to-points", "Copy to Points", "Instance on Points"},
    {"pack", "Pack", "Geometry to Instance"},
    {"unpack", "Unpack", "Realize Instances"},
    {"scatter", "Scatter", "Distribute Points on Faces"},
    {"noise", "Mountain, Attribute Noise", "Displace"},
    {"twist", "Bend", "Simple Deform"},
    {"bend", "Bend", "Simple Deform"},
    {"taper", "Linear Taper", "Simple Deform"},
    {"extrude", "PolyExtrude", "Extrude Mesh"},
    {"inset", "PolyExtrude", "Inset Faces"},
    {"sweep", "Sweep, PolyWire", "Curve to Mesh"},
    {"revolve", "Revolve", "Screw, Spin"},
    {"subdivide", "Subdivide", "Subdivision Surface"},
    {"smooth", "Smooth", "Smooth"},
    {"fill", "Hole, Triangulate 2D", "Fill Curve"},
    {"cap-holes", "PolyFill, PolyCap", "Fill Holes"},
    {"reverse", "Reverse", "Flip Faces"},
    {"delete", "Blast, Delete", "Delete Geometry"},
    {"dissolve", "Dissolve", "Limited Dissolve"},
    {"fuse", "Fuse", "Merge by Distance, Weld"},
    {"split-points", "Point Split", "Split Edges"},
    {"clean", "Clean, PolyDoctor", "Degenerate Dissolve"},
    {"resample", "Resample", "Resample Curve"},
    {"fillet", "PolyBevel", "Fillet Curve"},
    {"carve", "Carve", "Trim Curve"},
    {"edges-to-lines", "Convert Line", "Mesh to Curve"},
    {"join", "Join, PolyPath", ""},
    {"loft", "Skin", "Bridge Edge Loops"},
    {"split-edge", "Edge Divide", "Subdivide Edges"},
    {"collapse-edge", "Edge Collapse", "Collapse"},
    {"flip-edge", "Edge Flip", "Rotate Edge"},
    {"split-face", "PolySplit", "Connect Vertex Path"},
    {"boolean", "Boolean", "Mesh Boolean"},
    {"bevel", "PolyBevel", "Bevel"},
    {"clip", "Clip", "Bisect"},
    {"loop-cut", "PolySplit", "Loop Cut"},
    {"shell", "PolyExtrude", "Solidify"},
    {"bridge", "PolyBridge", "Bridge Edge Loops"},
    {"voxel-remesh", "VDB from Polygons, Remesh to Grid", "Remesh"},
    {"remesh", "Remesh", ""},
    {"fracture", "Voronoi Fracture", "Cell Fracture"},
    {"offset", "PolyExpand2D", ""},
    {"create-attribute", "Attribute Create, attribcreate", "Store Named Attribute"},
    {"delete-attribute", "Attribute Delete, attribdelete", "Remove Named Attribute"},
    {"rename-attribute", "Attribute Rename", ""},
    {"promote", "Attribute Promote, attribpromote", "Interpolate Domain"},
    {"randomise", "Attribute Randomize, attribrandomize", "Random Value"},
    {"colour", "Color", ""},
    {"colour-ramp", "Color", "ColorRamp"},
    {"material", "Material", "Set Material"},
    {"measure", "Measure", "Face Area"},
    {"distance", "Distance From Geometry", "Geometry Proximity"},
    {"blur", "Attribute Blur, attribblur", "Blur Attribute"},
    {"connectivity", "Connectivity", "Mesh Island"},
    {"sort", "Sort", "Sort Elements"},
    {"project-uv", "UV Project, UV Texture", "Cube Projection"},
    {"group", "Group, groupcreate", ""},
    {"grow-group", "Group Expand", "Select More"},
    {"shrink-group", "Group Expand", "Select Less"},
    {"promote-group", "Group Promote", ""},
    {"delete-group", "Group Delete", ""},
    {"vex", "Attribute Wrangle, attribwrangle, Point Wrangle", "Set Position"},
    {"soft-select", "Soft Transform", "Proportional Editing"},
    {"normals", "Normal", "Set Shade Smooth, Weighted Normal"},
    {"triangulate", "Divide", "Triangulate"},
    {"tangents", "PolyFrame", ""},
    {"simplify", "PolyReduce", "Decimate"},
    {"unwrap", "UV Unwrap, UV Flatten", "UV Unwrap, Smart UV Project"},
    {"pack-uv", "UV Layout", "Pack UV Islands"},
    {"bake-ao", "Mask by Feature", "Bake"},
    {"bake-normals", "Bake Texture", "Bake"},
    {"bake-curvature", "Measure", "Dirty Vertex Colors"},
    {"transfer", "Attribute Transfer, attribtransfer", "Data Transfer, Sample Nearest Surface"},
    {"sample-texture", "Attribute from Map, attribfrommap", "Image Texture"},
    {"project", "Ray", "Shrinkwrap, Raycast"},
    {"self-intersections", "Intersection Analysis", ""},
    {"colliders", "Convex Decomposition", ""},
    {"hull", "Shrinkwrap", "Convex Hull"},
});

std::string squeezed(std::string_view name) {
  std::string letters;
  for (const char c : name) {
    if (c != ' ' && c != '-' && c != '_') letters += impl::to_lower(c);
  }
  return letters;
}

}  // namespace

std::vector<Counterpart> counterparts_of(std::string_view name) {
  std::vector<Counterpart> found;
  for (const OtherNames& row : other_names) {
    const auto look_in = [&](std::string_view list, std::string_view program) {
      while (!list.empty()) {
        const std::string_view own = list.substr(0, list.find(", "));
        list.remove_prefix(std::min(own.size() + 2, list.size()));
        if (squeezed(own) != squeezed(name)) continue;
        found.push_back({row.step, program, own});
        return true;
      }
      return false;
    };
    if (!look_in(row.houdini, "Houdini")) look_in(row.blender, "Blender");
  }
  return found;
}

std::string other_names_page(const std::string& program) {
  std::string page = fmt::format(
      "# From Houdini and Blender\n\n"
      "The nearest step for each of Houdini's nodes, and for Blender's nodes, modifiers and tools. "
      "The options differ.\n`{0} help polyextrude` looks a name up, and `{0} help --names` writes "
      "this page.\n\n| Step | Houdini | Blender |\n|---|---|---|\n",
      program);
  for (const auto& [step, houdini, blender] : other_names)
    page += fmt::format("| [`{0}`](steps.md#{0}) | {1} | {2} |\n", step, houdini, blender);
  return page;
}

}  // namespace kiln::tool
