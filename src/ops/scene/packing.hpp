#pragma once

// What packing, unpacking and copying share.

#include <memory>
#include <string>

#include "geo/edit/edit.hpp"
#include "geo/scene/hierarchy.hpp"
#include "geo/select/selected.hpp"

namespace kiln::impl {

/// A prototype, and the name that it would like.
struct NamedDetail {
  std::string name;
  std::shared_ptr<const Detail> detail;
};

/// Some points, and primitives on them, with only the materials and prototypes that they use.
Detail extract_piece(const Store& store, const Selected& points, const Selected& primitives);
/// The same for a part that has been extracted already.
Detail as_piece(const Store& store, Store part);

/// Hands on what came with glTF files, which a piece does not have.
void keep_gltf_files(const Store& from, Store& to);

/// A model as a prototype. One that is only a plain instance at the origin is that instance's own,
/// which saves a level.
NamedDetail as_prototype(Detail model);

/// The text of one row of an attribute: a string as it is, and a number spelled out.
std::string label_of(const Attribute& keys, std::uint32_t row);

/// Hands the point attributes and groups of some targets to the points of a copy for each, which
/// are all that `copies` has. `model` is what was copied.
void pass_down(const Store& targets, const Selected& chosen, const Store& model, Store& copies,
               const std::function<bool(const AttributeInfo&)>& is_wanted);

/// Moves each of the copies that were just appended by its own map.
void place_copies(Detail& detail, const Added& added, std::size_t copies,
                  const std::function<Affine(std::size_t)>& map_of);

/// Numbers the primitives of those copies from `first` on. Does nothing for an empty name.
void number_copies(Store& store, const std::string& name, const Added& added, std::size_t copies,
                   int first);

/// A copy with nothing left packed.
Detail unpacked(Detail detail);

/// Round the points and, for those that are instances, their geometry in place of them.
Box3d placed_bounds(const Detail& detail, const Selected& points);

/// For each of some instances, a box that holds its geometry, loosely if it is turned.
std::vector<Box3d> instance_boxes(const Store& store, const Selected& instances);

/// `for_each_prototype`, which also says which one each is.
void change_each_prototype(
    Detail& detail,
    const std::function<void(Detail& geometry, const NamedPrototype& original)>& change);

}  // namespace kiln::impl
